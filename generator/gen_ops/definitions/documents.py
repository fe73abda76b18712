"""Builds the model from the records of each document."""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ..diagnostics import Place, Problems, Source
from ..model import Arg, Attr, Endpoint, Library, Op, parse_arg_type
from ..runtime.specs.attr_types import gives_dtypes
from ..runtime.specs.dtypes import FAMILY
from . import values
from .format import DOCUMENT, SCALARS
from .nodes import Node, compose, explain_indentation
from .records import Fields, read_record
from .typed import TypedReader

Override = Mapping[str, Any]
"""The keys that an override sets. A default is still a node: its type is the op's."""


@dataclass(frozen=True)
class Selection:
    """A file with `skip_others`: where it says so, and its overrides."""

    place: Place
    overrides: tuple[Override, ...]


@dataclass(frozen=True)
class Definitions:
    library: Library
    overrides: tuple[Override, ...]
    selections: tuple[Selection, ...]
    complete: bool
    """False if some op could not be read, so that an override may refer to it."""


def load(sources: Iterable[Source], problems: Problems) -> Definitions:
    documents: list[tuple[str, Node, Fields]] = []
    complete = True
    for source in sources:
        earlier_errors = len(problems.errors)
        nodes = compose(source, problems)
        complete &= nodes is not None
        for node in nodes or ():
            fields = None if node.is_null else read_record(node, DOCUMENT, problems)
            if fields is not None:
                module = fields.get("module") or source.stem.replace(".", "_")
                documents.append((module, node, fields))
        explain_indentation(source, problems, earlier_errors)
    # Any file may use the dtypes that another declares.
    declared = {name for _, _, fields in documents for name in fields.get("dtypes", ())}
    dtypes = tuple(sorted(declared.difference(FAMILY)))
    reader = TypedReader(dtypes)
    ops: list[Op] = []
    overrides: list[Override] = []
    selections: list[Selection] = []
    descriptions: dict[str, list[str]] = {}
    extras: dict[str, dict[str, Any]] = {}
    for module, node, fields in documents:
        if fields.get("description"):
            descriptions.setdefault(module, []).append(fields["description"])
        if "extra" in fields:
            extras.setdefault(module, {}).update(fields["extra"])
        where = {"module": fields["places"].get("module", node)}
        ops += [
            _op(op, module, where, reader, problems) for op in fields.get("ops", ())
        ]
        own = list(map(_with_endpoints, fields.get("overrides", ())))
        overrides += own
        if fields.get("skip_others"):
            selections.append(Selection(fields["places"]["skip_others"], tuple(own)))
    texts = {name: "\n\n".join(dict.fromkeys(t)) for name, t in descriptions.items()}
    split = {
        m: keys["places"]["split"] for m, _, keys in documents if keys.get("split")
    }
    library = Library(tuple(ops), texts, extras, dtypes, split)
    return Definitions(library, tuple(overrides), tuple(selections), complete)


def _with_endpoints(fields: Fields) -> Fields:
    if "endpoints" not in fields:
        return fields
    return {**fields, "endpoints": tuple(Endpoint(**e) for e in fields["endpoints"])}


def _op(
    fields: Fields, module: str, where: Fields, reader: TypedReader, problems: Problems
) -> Op:
    attrs = tuple([_attr(attr, reader, problems) for attr in fields.get("attrs", ())])
    type_attrs = {attr.name for attr in attrs if gives_dtypes(attr.type)}
    built: Fields = {
        key: tuple(
            [_arg(arg, type_attrs, reader, problems) for arg in fields.get(key, ())]
        )
        for key in ("inputs", "outputs")
    }
    built.update(attrs=attrs, module=module, places={**fields["places"], **where})
    return Op(**{**_with_endpoints(fields), **built})


def _arg(
    fields: Fields, type_attrs: Container[str], reader: TypedReader, problems: Problems
) -> Arg:
    typed = dict(fields)
    written = typed.pop("type", "")
    try:
        typed["type"] = parse_arg_type(written, type_attrs, reader.own_dtypes)
    except ValueError as error:
        problem = values.type_problem(written, error)
        problems.error(fields["places"]["type"], f"type: {problem}")
    if "scalars" in typed:
        typed["scalars"] = tuple(name for name in SCALARS if name in fields["scalars"])
    return Arg(**typed)


def _attr(fields: Fields, reader: TypedReader, problems: Problems) -> Attr:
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
                typed[key] = reader.allowed(node, declared)
            else:
                typed[key] = reader.default(node, declared, optional)
        except values.Invalid as invalid:
            problems.error(
                invalid.node, f"{key} of {fields['name']!r}: {invalid.message}"
            )
    return Attr(**typed)
