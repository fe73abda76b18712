"""Copies the schemas that PyTorch has registered into plain values.

Their text would not do. PyTorch prints some that it cannot parse, such as those with
`Tensor!` or a default device, and prints `-0.0` as `0.`.
"""

from __future__ import annotations

from collections.abc import Container
from typing import Any

import torch

from ...backends.torch import internals
from .schema import Argument, Default, Entry, Schema, Type


def entries_of(keys: Container[str]) -> list[Entry]:
    return [
        Entry(
            plain_schema(schema),
            _text(schema),
            is_random=torch.Tag.nondeterministic_seeded in internals.tags_of(schema),
            docstring=internals.custom_op_docstring(_key(schema)),
        )
        for schema in internals.all_schemas()
        if _key(schema) in keys
    ]


def plain_schema(schema: Any) -> Schema:
    namespace, _, name = schema.name.rpartition("::")
    # Only the text shows `...`. Among the arguments, it rules out defaults.
    text = _text(schema)
    has_defaults = any(argument.has_default_value() for argument in schema.arguments)
    return Schema(
        namespace,
        name,
        schema.overload_name,
        tuple(map(_argument, schema.arguments)),
        tuple(map(_argument, schema.returns)),
        is_open=text.endswith(("...", "...)")) if has_defaults else "..." in text,
    )


def _key(schema: Any) -> str:
    return f"{schema.name}.{schema.overload_name}".removesuffix(".")


def _text(schema: Any) -> str:
    try:
        return str(schema)
    except UnicodeDecodeError as error:
        return error.object.decode(errors="replace")


def _argument(argument: Any) -> Argument:
    return Argument(
        argument.name,
        _type(argument.real_type),
        argument.N,
        argument.is_write,
        argument.kwarg_only,
        _default(argument),
    )


def _type(real: Any) -> Type:
    kind = real.kind()
    parts = [] if kind == "ClassType" else list(map(_type, real.containedTypes()))
    return Type(kind, tuple(sorted(parts) if kind == "UnionType" else parts))


def _default(argument: Any) -> Any:
    if not argument.has_default_value():
        return Default.MISSING
    try:
        value = argument.default_value
    except UnicodeDecodeError:
        return Default.UNREADABLE
    if isinstance(value, torch.device):
        return str(value)
    return tuple(value) if isinstance(value, list) else value
