"""Long lists of allowed dtypes, which a module names once if several attrs have them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import Any

from ...languages.python.layout import around, lay_out
from ...languages.python.literals import literal
from ...languages.python.scope import Scope
from ...model import Attr, Op
from ...runtime.specs.dtypes import FAMILY

_LONGEST_INLINE = 3


class DTypeLists:
    def __init__(self, ops: Iterable[Op], scope: Scope) -> None:
        uses = Counter(_listed(attr) for op in ops for attr in op.attrs)
        titles: Counter[str] = Counter()
        self._names: dict[tuple[Any, ...], str] = {}
        for dtypes, count in uses.items():
            if count > 1 and len(dtypes) > _LONGEST_INLINE:
                title = _title(dtypes)
                titles[title] += 1
                number = f"_{titles[title]}" if titles[title] > 1 else ""
                self._names[dtypes] = scope.claim(title + number)

    def name_for(self, attr: Attr) -> str | None:
        return self._names.get(_listed(attr))

    def statements(self, width: int) -> tuple[str, ...]:
        return tuple(
            lay_out(around(f"{name} = ", literal(dtypes)), width)
            for dtypes, name in self._names.items()
        )


def _listed(attr: Attr) -> tuple[Any, ...]:
    """The allowed dtypes that no group covers."""
    if attr.allowed is None or attr.kind != "type":
        return ()
    return tuple(attr.grouped_allowed()[1])


def _title(dtypes: Iterable[str]) -> str:
    """Such as `_FLOAT_COMPLEX_DTYPES`."""
    families = {FAMILY.get(name, "other") for name in dtypes}
    known = dict.fromkeys([*FAMILY.values(), "other"])
    words = [family for family in known if family in families]
    return f"_{'_'.join(words if len(words) <= 3 else ['mixed'])}_dtypes".upper()
