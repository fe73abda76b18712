"""Writes definitions as YAML that reads well, diffs well and loads back the same."""

from __future__ import annotations

import dataclasses
import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import yaml

from ..model import INVISIBLE, Named, Op, TensorValue
from .format import DOCUMENT, OP, OVERRIDE
from .forms import Many, Record

Document: TypeAlias = Mapping[str, Any]
"""A definitions file as plain data, with the keys of the YAML format."""

_WIDTH = 88
_FLOW_WIDTH = 72
_LIKE_A_NUMBER = re.compile(
    r"[-+(. ]*(\d[\w.+\- ]*|j|inf|infinity|nan)\)?|true|false|yes|no|on|off",
    re.IGNORECASE,
)


class _Inline(dict[str, Any]):
    """A mapping to write on one line."""


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def text(self, text: str) -> yaml.Node:
        style = '"' if INVISIBLE.search(text) else "|" if "\n" in text else None
        if style is None and _LIKE_A_NUMBER.fullmatch(text):
            style = "'"  # in a union, only quotes would keep it text
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)

    def values(self, items: tuple[Any, ...]) -> yaml.Node:
        return self.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=True)

    def inline(self, fields: _Inline) -> yaml.Node:
        return self.represent_mapping("tag:yaml.org,2002:map", fields, flow_style=True)

    def tensor(self, tensor: TensorValue) -> yaml.Node:
        return self.inline(
            _Inline(dtype=tensor.dtype, shape=tensor.shape, values=tensor.values)
        )

    def complex_number(self, number: complex) -> yaml.Node:
        written = f"{number.real!r}{number.imag:+}j"
        return self.represent_scalar("tag:yaml.org,2002:str", written)


_Dumper.add_representer(str, _Dumper.text)
_Dumper.add_representer(complex, _Dumper.complex_number)
_Dumper.add_representer(tuple, _Dumper.values)
_Dumper.add_representer(_Inline, _Dumper.inline)
_Dumper.add_representer(TensorValue, _Dumper.tensor)


def as_document(
    module: str, ops: Iterable[Op], description: str = "", dtypes: Sequence[str] = ()
) -> Document:
    given = {"module": module, "description": description, "dtypes": dtypes}
    head = {key: value for key, value in given.items() if value}
    return {**head, "ops": [_fields(op, OP) for op in ops]}


def _fields(value: Named, record: Record) -> Any:
    unset = {field.name: field.default for field in dataclasses.fields(value)}
    fields = {}
    for name, key in record.keys.items():
        item = getattr(value, name)
        if item is unset[name] or (item == unset[name] and name != "minimum"):
            continue
        if isinstance(key.form, Many) and isinstance(key.form.item, Record):
            item = [_fields(member, key.form.item) for member in item]
        elif name in ("shape", "returns", "checks"):
            item = [rule.text for rule in item]
        elif name == "sizes":
            item = {size.name.text: {"at_most": size.at_most.text} for size in item}
        elif name == "gradient":
            item = item.text
        elif name == "methods":
            item = [method.name for method in item]
        fields[name] = str(item) if name in ("type", "order", "signature") else item
    fields.update(value.extra)
    return fields["name"] if record.shorthand and list(fields) == ["name"] else fields


def _styled(value: Any, record: Record | None = None) -> Any:
    """Short members, and lists of plain values, each take one line."""
    if isinstance(value, (list, tuple)):
        rows = [_styled(item, record) for item in value]
        return (
            rows if record and any(isinstance(r, dict) for r in rows) else tuple(rows)
        )
    if not isinstance(value, Mapping):
        return value
    fields = {
        name: _styled(v, _record_under(record, name)) for name, v in value.items()
    }
    is_short = len(re.sub("['\"]", "", repr(fields))) <= _FLOW_WIDTH
    is_member = not any(record is whole for whole in (OP, OVERRIDE, DOCUMENT))
    is_inline = is_short and is_member and "description" not in fields
    return _Inline(fields) if is_inline else fields


def _record_under(record: Record | None, name: str) -> Record | None:
    key = record.keys.get(name) if record else None
    item = key.form.item if key and isinstance(key.form, Many) else None
    return item if isinstance(item, Record) else None


def _dump(data: object) -> str:
    text = yaml.dump(
        data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=_WIDTH
    )
    return text.removesuffix("...\n")


def dump_override(override: Mapping[str, Any]) -> str:
    """As an item of `overrides`."""
    return textwrap.indent(_dump([_styled(override, OVERRIDE)]), "  ")


def dump(document: Document) -> str:
    """With a blank line between ops."""
    head = _styled(document, DOCUMENT)
    ops = head.pop("ops") if isinstance(head.get("ops"), list) else []
    entries = [textwrap.indent(_dump([op]), "  ") for op in ops]
    return _dump(head) + ("ops:\n" + "\n".join(entries) if ops else "")
