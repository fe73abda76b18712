"""One change, and the comparisons that callers and stored graphs have in common."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ..api.package import Api
from ..diagnostics import Place
from ..languages.python.literals import literal
from ..model import KINDS, Arg, Attr, AttrType, Library, ListOf, UnionOf, ValueOf

SAFE = "safe"
CALLERS = "breaks callers"
GRAPHS = "breaks stored graphs"


class Analysis(NamedTuple):
    """One side of a comparison."""

    defined: Library
    """As the engine has the ops, before overrides."""
    merged: Library
    api: Api


class Change(NamedTuple):
    op: str
    verdict: str
    message: str
    place: Place | None
    topic: tuple[str, ...]
    """Equal for two accounts of one edit to an op."""


class Finding(NamedTuple):
    """A change to a member; `key` is the YAML key that holds it."""

    key: str
    breaks: bool
    words: str


def shown(value: Any) -> str:
    """Also what to compare by: unlike `==`, it tells 0.0 from -0.0 and 1 from True."""
    return str(literal(value))


def allowed_change(
    old: Sequence[Any] | None, new: Sequence[Any] | None
) -> Iterator[Finding]:
    """None allows everything."""
    if new is None:
        if old is not None:
            yield Finding("allowed", False, "now allows any value")
    elif old is None:
        yield Finding("allowed", True, f"now allows only {', '.join(map(shown, new))}")
    elif lost := [shown(value) for value in old if value not in new]:
        yield Finding("allowed", True, f"no longer allows {', '.join(lost)}")
    elif gained := [shown(value) for value in new if value not in old]:
        yield Finding("allowed", False, f"now also allows {', '.join(gained)}")


def minimum_change(old: Attr, new: Attr) -> Iterator[Finding]:
    before, after = (
        0 if attr.minimum is None and attr.is_list else attr.minimum
        for attr in (old, new)
    )
    if after is None:
        if before is not None:
            yield Finding("minimum", False, f"lost its minimum of {before}")
    elif before is None:
        yield Finding("minimum", True, f"gained a minimum of {after}")
    elif before != after:
        words = f"changed its minimum from {before} to {after}"
        yield Finding("minimum", after > before, words)


def scalars_change(old: Arg, new: Arg) -> Iterator[Finding]:
    if lost := [name for name in old.scalars if name not in new.scalars]:
        yield Finding(
            "scalars", True, f"no longer passes a Python {' or '.join(lost)} as it is"
        )
    elif gained := [name for name in new.scalars if name not in old.scalars]:
        yield Finding(
            "scalars", False, f"now passes a Python {' or '.join(gained)} as it is"
        )


# The kinds whose values a call converts to another.
_CONVERTED = {"float": ("int",), "complex": ("int", "float")}
_NUMBERS = ("bool", "int", "float", "complex")


def takes(wide: AttrType, narrow: AttrType, converting: bool = False) -> bool:
    """Whether each value of `narrow` is one of `wide`, or `converting`, becomes one."""
    if isinstance(narrow, UnionOf):
        return all(takes(wide, member, converting) for member in narrow.members)
    if isinstance(wide, UnionOf):
        return any(takes(member, narrow, converting) for member in wide.members)
    if isinstance(wide, ListOf):
        return isinstance(narrow, ListOf) and takes(wide.item, narrow.item, converting)
    if wide is KINDS["number"] and str(narrow) in _NUMBERS:
        return True
    return wide == narrow or (
        converting and str(narrow) in _CONVERTED.get(str(wide), ())
    )


def is_narrower_value(old: Arg, new: Arg) -> bool:
    """Whether both outputs are Python values, and the new one holds no surprise."""
    was, now = old.type, new.type
    return (
        isinstance(was, ValueOf)
        and isinstance(now, ValueOf)
        and takes(was.value, now.value)
    )
