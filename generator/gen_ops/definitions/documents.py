"""Builds the model from the records of each document."""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ..diagnostics import Problems, Source
from ..model import Arg, Attr, Endpoint, Library, Op, parse_arg_type
from . import values
from .format import DOCUMENT
from .nodes import compose, explain_indentation
from .records import Fields, read_record

Override = Mapping[str, Any]
"""The keys that an override sets. A default is still a node: its type is the op's."""


@dataclass(frozen=True)
class Definitions:
    library: Library
    overrides: tuple[Override, ...]
    complete: bool
    """False if some op could not be read, so that an override may refer to it."""


def load(sources: Iterable[Source], problems: Problems) -> Definitions:
    ops: list[Op] = []
    overrides: list[Override] = []
    descriptions: dict[str, list[str]] = {}
    complete = True
    for source in sources:
        earlier_errors = len(problems.errors)
        documents = compose(source, problems)
        complete &= documents is not None
        for node in documents or ():
            fields = None if node.is_null else read_record(node, DOCUMENT, problems)
            if fields is None:
                continue
            module = fields.get("module") or source.stem.replace(".", "_")
            if fields.get("description"):
                descriptions.setdefault(module, []).append(fields["description"])
            where = {"module": fields["places"].get("module", node)}
            ops += [_op(op, module, where, problems) for op in fields.get("ops", ())]
            overrides += map(_with_endpoints, fields.get("overrides", ()))
        explain_indentation(source, problems, earlier_errors)
    texts = {name: "\n\n".join(dict.fromkeys(t)) for name, t in descriptions.items()}
    return Definitions(Library(tuple(ops), texts), tuple(overrides), complete)


def _with_endpoints(fields: Fields) -> Fields:
    if "endpoints" not in fields:
        return fields
    return {**fields, "endpoints": tuple(Endpoint(**e) for e in fields["endpoints"])}


def _op(fields: Fields, module: str, where: Fields, problems: Problems) -> Op:
    attrs = tuple([_attr(attr, problems) for attr in fields.get("attrs", ())])
    type_attrs = {attr.name for attr in attrs if attr.kind == "type"}
    built: Fields = {
        key: tuple([_arg(arg, type_attrs) for arg in fields.get(key, ())])
        for key in ("inputs", "outputs")
    }
    built.update(attrs=attrs, module=module, places={**fields["places"], **where})
    return Op(**{**_with_endpoints(fields), **built})


def _arg(fields: Fields, type_attrs: Container[str]) -> Arg:
    return Arg(**{**fields, "type": parse_arg_type(fields.get("type", ""), type_attrs)})


def _attr(fields: Fields, problems: Problems) -> Attr:
    if "allowed" not in fields and "default" not in fields:
        return Attr(**fields)
    typed = dict(fields)
    declared, optional = fields.get("type"), fields.get("optional", False)
    for key in ("allowed", "default"):
        node = typed.pop(key, None)
        if node is None or declared is None:
            continue
        try:
            if key == "allowed":
                typed[key] = values.allowed(node, declared)
            else:
                typed[key] = values.default(node, declared, optional)
        except values.Invalid as invalid:
            problems.error(
                invalid.node, f"{key} of {fields['name']!r}: {invalid.message}"
            )
    return Attr(**typed)
