"""Reads mappings by the format's description, carrying on after each mistake."""

from __future__ import annotations

from typing import Any

from ..diagnostics import Problems
from . import values
from .format import EXTRA_PREFIX, NULL_IS_A_VALUE
from .forms import Many, Record, Scalar
from .nodes import Node

Fields = dict[str, Any]
"""The keys that were set and valid, and under `places` where each one stands."""


def read_record(node: Node, record: Record, problems: Problems) -> Fields | None:
    """None if so much is wrong that it has no name."""
    given = node.value
    if record.shorthand and type(given) is str:
        given = {"name": node}
    if type(given) is not dict:
        wanted = (
            f"{record.title}: a mapping with keys such as {next(iter(record.keys))!r}"
        )
        if not record.required:
            wanted = "a mapping with the key 'ops' or 'overrides'"
        problems.error(node, values.unexpected(node, wanted).message)
        return None
    fields: Fields = {}
    extra: dict[str, Any] = {}
    suggested = ""
    for name, child in given.items():
        if key := record.keys.get(name):
            if child.is_null and name not in (*record.required, *NULL_IS_A_VALUE):
                continue
            form = key.form
            try:
                if isinstance(form, Scalar):
                    fields[name] = form.read(child)
                else:
                    fields[name] = _read_list(child, form, problems)
            except values.Invalid as invalid:
                problems.error(invalid.node, f"{name}: {invalid.message}")
        elif name.startswith(EXTRA_PREFIX):
            try:
                extra[name] = values.plain_data(child)
            except values.Invalid as invalid:
                problems.error(invalid.node, f"{name}: {invalid.message}")
        else:
            message = _unknown_key(name, record)
            problems.error(node.keys[name], message)
            suggested += message.partition("did you mean")[2]
    for name in record.required:
        if name not in given and repr(name) not in suggested:
            is_mistaken = name == "type" and "dtype" in given
            cure = "; did you mean that for 'dtype'?" if is_mistaken else ""
            problems.error(node, f"{record.title} needs {name!r}{cure}")
    if record.required and "name" not in fields:
        return None
    if len(fields) < len(given):
        given = {name: given[name] for name in (*fields, *extra)}
    fields["places"] = given
    if extra:
        fields["extra"] = extra
    return fields


def _unknown_key(name: str, record: Record) -> str:
    if name in record.fixed:
        return (
            f"{name!r} is a fact about the engine's op, so an override cannot change it"
        )
    if name[0:1].isspace() or "\xa0" in name:
        return f"the key {name!r} holds a no-break space; use plain spaces"
    if name.lower().startswith(("x_", "x-")):
        return f"unknown key {name!r}; a key of your own starts with {EXTRA_PREFIX!r}"
    return f"unknown key {name!r} in {record.title}{record.hint(name)}"


def _read_list(node: Node, form: Many, problems: Problems) -> tuple[Any, ...]:
    nodes = values.items(node, "a list, each item after '- ' or inside [...]")
    if isinstance(form.item, Scalar):
        return tuple(map(form.item.read, nodes))
    records = [read_record(item, form.item, problems) for item in nodes]
    return tuple(filter(None, records))
