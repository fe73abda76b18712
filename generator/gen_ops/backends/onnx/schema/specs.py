"""Specs for the ops that have no generated wrapper."""

import difflib
import functools
from collections.abc import Sequence
from typing import Any

from ....runtime import ArgSpec, AttrSpec, OpSpec
from ....runtime.toolkit import ANY
from . import registry
from .protos import ATTR_TYPES

UNTYPED_ATTR = "object(onnx.AttributeProto)"
"""The type of an attr that no schema describes."""

Opsets = tuple[tuple[str, int], ...]


class InlinedSpec(OpSpec):
    """An op of an inlined model, which ONNX may convert to another opset."""

    opsets: Opsets


class UnversionedSpec(OpSpec):
    """An op that takes whichever opset the model has: an operator's, or `Model.node`'s."""

    schemas: Sequence[Any] = ()
    """The versions of its schema that accept the call, oldest first."""

    def __reduce__(self) -> tuple[Any, ...]:
        return unversioned_spec, self.extra["x-call"]


@functools.cache
def inlined_spec(op: str, domain: str, opsets: Opsets) -> InlinedSpec:
    domain = registry.plain_domain(domain)
    if domain not in dict(opsets):
        raise ValueError(
            f"inline(): the model uses {op} of {domain!r}, and has no opset for it"
        )
    spec = InlinedSpec(op, domain=domain, version=dict(opsets)[domain])
    spec.opsets = opsets
    return spec


@functools.cache
def unversioned_spec(
    op: str, domain: str, input_count: int, attrs: tuple[str, ...], output_count: int
) -> UnversionedSpec:
    """The spec for a call with this many inputs and outputs, and these attrs."""
    history = registry.history_of(op, domain)
    fitting = [
        schema
        for schema in history
        if schema.min_input <= input_count <= schema.max_input
        and schema.min_output <= output_count <= schema.max_output
        and _takes_attrs(schema, attrs)
        and not schema.deprecated
    ]
    if fitting:
        members = _members_from(fitting[-1], attrs, output_count)
    elif registry.standard_schema(op, domain, None):
        raise TypeError(_describe_misfit(history[-1], input_count, attrs, output_count))
    elif not history and not domain:
        close = difflib.get_close_matches(op, registry.standard_names(), 1)
        cure = f"did you mean {close[0]!r}?" if close else "give its domain"
        raise ValueError(f"node(): ONNX has no op {op!r}; {cure}")
    else:
        names = [f"input {at}" for at in range(input_count)]
        members = {
            "inputs": [ArgSpec(name, ANY, optional=True) for name in names],
            "outputs": [ArgSpec("outputs", ANY, variadic=True)],
            "attrs": [AttrSpec(name, UNTYPED_ATTR) for name in attrs],
        }
    key = op, domain, input_count, attrs, output_count
    spec = UnversionedSpec(op, domain=domain, extra={"x-call": key}, **members)
    spec.schemas = fitting
    return spec


def _takes_attrs(schema: Any, names: Sequence[str]) -> bool:
    known = schema.attributes
    required = {name for name, attr in known.items() if attr.required}
    return required <= set(names) <= set(known)


def _describe_misfit(
    schema: Any, input_count: int, attrs: Sequence[str], output_count: int
) -> str:
    def listed(formals: Sequence[Any]) -> str:
        marks = {"Single": "", "Optional": "?", "Variadic": "..."}
        return ", ".join(f.name + marks[f.option.name] for f in formals) or "none"

    known = sorted(n if a.required else f"{n}?" for n, a in schema.attributes.items())
    return (
        f"node(): no current version of {schema.name} has {input_count} inputs, "
        f"{output_count} outputs and the attrs {list(attrs)}. Its inputs: "
        f"{listed(schema.inputs)}; outputs: {listed(schema.outputs)}; "
        f"attrs: {', '.join(known) or 'none'}"
    )


def _members_from(
    schema: Any, attrs: Sequence[str], output_count: int
) -> dict[str, Any]:
    """The members that a wrapper would have, so that dtypes are inferred in the same way."""
    type_attrs: dict[str, AttrSpec] = {}

    def arg(formal: Any, is_input: bool) -> ArgSpec:
        parameter, is_mixed = registry.type_parameter(formal)
        allowed = registry.dtypes_of(schema, formal)
        dtype = f"types {parameter}" if is_mixed else f"type {parameter}"
        if len(allowed) == 1:
            dtype, is_mixed = allowed[0], False
        elif is_input:
            kind = "list(type)" if is_mixed else "type"
            type_attrs[dtype] = AttrSpec(dtype, kind, allowed=allowed or None)
        elif dtype not in type_attrs:
            dtype = ANY
        return ArgSpec(
            formal.name,
            dtype,
            mixed=is_mixed,
            variadic=formal.option.name == "Variadic" and not is_mixed,
            optional=is_input and formal.option.name == "Optional",
        )

    inputs = [arg(formal, True) for formal in schema.inputs]
    outputs = [arg(formal, False) for formal in schema.outputs[:output_count]]
    if any(output.is_list for output in outputs):
        outputs = [ArgSpec("outputs", ANY, variadic=True)]
    kinds = {name: ATTR_TYPES[int(schema.attributes[name].type)] for name in attrs}
    for name in kinds.keys() & registry.DTYPE_ATTRS:
        if kinds[name] == "int":
            kinds[name] = "type"
            if len(schema.outputs) == 1 and outputs[0].type == ANY:
                outputs = [ArgSpec(outputs[0].name, name)]
    specs = [*(AttrSpec(*pair) for pair in kinds.items()), *type_attrs.values()]
    return {"inputs": inputs, "outputs": outputs, "attrs": specs}
