"""Finds a registered op, and makes sure that a definition still describes it."""

from __future__ import annotations

from typing import Any

import torch

from ...runtime import OpSpec
from . import enums, libraries

NamedValues = tuple[tuple[int | str, str], ...]
"""The position or keyword of each argument that may come as a name, with its kind."""


def namespace_of(spec: OpSpec) -> Any:
    return getattr(torch.ops, spec.domain or "aten")


def overload_of(spec: OpSpec) -> Any:
    return getattr(getattr(namespace_of(spec), spec.name), spec.overload or "default")


def is_registered(spec: OpSpec) -> bool:
    libraries.loader.failures(spec.package, spec.domain)
    try:
        return callable(overload_of(spec))
    except AttributeError:
        return False


def argument_names(schema: Any) -> list[str]:
    """PyTorch lets a schema repeat a name; each repeat gets another underscore."""
    names: list[str] = []
    for argument in schema.arguments:
        name = argument.name
        while name in names:
            name += "_"
        names.append(name)
    return names


def order_of(spec: OpSpec) -> tuple[list[str], list[str]]:
    """The members that go to PyTorch by position, and those that go by keyword."""
    attrs = [attr for attr in spec.attrs if attr.name not in spec.inferred]
    words = spec.order or (*(a.name for a in spec.inputs), *(a.name for a in attrs))
    names = [word.lstrip("*") for word in words if word not in ("/", "*")]
    star = next((i for i, word in enumerate(words) if word[0] == "*"), len(words))
    count = sum(word not in ("/", "*") for word in words[: star + 1])
    return names[:count], names[count:]


def named_values(spec: OpSpec) -> NamedValues:
    """Also checks the op, since arguments in a stale order could be taken for others."""
    if not is_registered(spec):
        raise RuntimeError(_not_registered(spec))
    schema = overload_of(spec)._schema
    positional, keywords = order_of(spec)
    arguments = dict(zip(argument_names(schema), schema.arguments))
    by_position = [name for name, a in arguments.items() if not a.kwarg_only]
    needed = {name for name, a in arguments.items() if not a.has_default_value()}
    if (
        positional != by_position[: len(positional)]
        or not needed <= {*positional, *keywords} <= arguments.keys()
        or len(schema.returns) != len(spec.outputs)
    ):
        order = ", ".join([*positional, *["*"] * bool(keywords), *keywords])
        raise RuntimeError(
            f"{spec.function}(): the definition has the arguments ({order}) and "
            f"{len(spec.outputs)} output(s), but PyTorch has {schema}. Import the op "
            "again, or correct the definition's `order` and members."
        )
    places: list[tuple[int | str, str]] = [*enumerate(positional)]
    places += [(name, name) for name in keywords]
    kinds = ((at, _innermost_kind(arguments[name].real_type)) for at, name in places)
    return tuple((at, kind) for at, kind in kinds if kind in enums.BY_NAME)


def _innermost_kind(schema_type: Any) -> str:
    while schema_type.kind() in ("OptionalType", "ListType"):
        schema_type = schema_type.getElementType()
    return str(schema_type.kind())


def _not_registered(spec: OpSpec) -> str:
    advice = (
        "load its library first, or name it with --library or --module. If the op was "
        "renamed or removed, import the ops again"
    )
    causes = libraries.loader.failures(spec.package, spec.domain) or [advice]
    problem = f"PyTorch {torch.__version__} has no op {spec.key}"
    return f"{spec.function}(): {problem}; {'; '.join(causes)}"
