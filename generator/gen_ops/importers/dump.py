"""Writes ops as YAML that reads well, diffs well and loads back the same."""

from __future__ import annotations

import dataclasses
import re
import textwrap
from collections.abc import Iterable
from typing import Any

import yaml

from ..load.format import OP, ListOf, Record
from ..model import Named, Op
from ..runtime.kinds import TensorValue
from ..views.literals import INVISIBLE

_WIDTH = 88
_FLOW_WIDTH = 72


class _Inline(dict[str, Any]):
    """A mapping to write on one line."""


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def text(self, text: str) -> yaml.Node:
        style = '"' if INVISIBLE.search(text) else "|" if "\n" in text else None
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)

    def values(self, items: tuple[Any, ...]) -> yaml.Node:
        return self.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=True)

    def inline(self, fields: _Inline) -> yaml.Node:
        return self.represent_mapping("tag:yaml.org,2002:map", fields, flow_style=True)

    def tensor(self, tensor: TensorValue) -> yaml.Node:
        values = tuple(str(v) if isinstance(v, complex) else v for v in tensor.values)
        return self.inline(
            _Inline(dtype=tensor.dtype, shape=tensor.shape, values=values)
        )


_Dumper.add_representer(str, _Dumper.text)
_Dumper.add_representer(tuple, _Dumper.values)
_Dumper.add_representer(_Inline, _Dumper.inline)
_Dumper.add_representer(TensorValue, _Dumper.tensor)


def _fields(value: Named, record: Record) -> Any:
    unset = {field.name: field.default for field in dataclasses.fields(value)}
    fields = {}
    for name, key in record.keys.items():
        item = getattr(value, name)
        if item is unset[name] or (item == unset[name] and name != "minimum"):
            continue
        if isinstance(key.form, ListOf) and isinstance(key.form.item, Record):
            rows = [_fields(member, key.form.item) for member in item]
            item = tuple(rows) if all(isinstance(row, str) for row in rows) else rows
        fields[name] = item
    if record.shorthand and list(fields) == ["name"]:
        return fields["name"]
    is_short = len(re.sub("['\"]", "", repr(fields))) <= _FLOW_WIDTH
    return (
        _Inline(fields)
        if is_short and record is not OP and "description" not in fields
        else fields
    )


def _dump(data: object) -> str:
    text = yaml.dump(
        data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=_WIDTH
    )
    return text.removesuffix("...\n")


def dump(module: str, ops: Iterable[Op], description: str = "") -> str:
    head = {"module": module, **({"description": description} if description else {})}
    entries = [textwrap.indent(_dump([_fields(op, OP)]), "  ") for op in ops]
    return _dump(head) + "ops:\n" + "\n".join(entries)
