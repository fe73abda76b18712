"""Calls an op that has no wrapper: for `Model.node`, operators and indexing."""

from __future__ import annotations

import difflib
import functools
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import onnx

from ...runtime import ArgSpec, AttrSpec, NodeBuilder, OpSpec
from ...runtime.toolkit import ANY
from . import protos, schemas

if TYPE_CHECKING:
    from .structure import Value

_READY_MADE = "object(onnx.AttributeProto)"


class FloatingSpec(OpSpec):
    """An op that goes with whichever opset the model has."""

    fitting: Sequence[Any] = ()
    """The versions of its schema that take such a call, oldest first."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _spec_for, self.extra["x-call"]


def unary_spec(op: str) -> FloatingSpec:
    """For a standard op with one input and one output."""
    return _spec_for(op, "", 1, (), 1)


def add(op: str, *inputs: object, **attrs: object) -> Value:
    """The one output of a standard op."""
    output: Value = call(op, "", inputs, attrs, 1, None)
    return output


def call(
    op: str,
    domain: str,
    inputs: Sequence[object],
    attrs: Mapping[str, object],
    output_count: int,
    name: str | None,
) -> Any:
    """By an ordinary call, so that dtypes are checked and a tape sees it."""
    spec = _spec_for(op, domain, len(inputs), tuple(attrs), output_count)
    builder = NodeBuilder(spec, name)
    for at, arg in enumerate(spec.inputs):
        if arg.is_list:
            builder.Input(list(inputs[at:]))
        elif at < len(inputs):
            builder.Input(inputs[at])
    for key, value in attrs.items():
        is_typed = spec.attr[key].type != _READY_MADE
        builder.Attr(key, value if is_typed else _attribute(op, key, value))
    if not spec.outputs[-1].variadic:
        return builder.Finalize()
    results = builder.OutputCount(output_count).Finalize()
    return tuple(results) if output_count > 1 else results[0]


def _attribute(op: str, name: str, value: Any) -> onnx.AttributeProto:
    """For an attr that no schema describes, so that its value must tell its type."""
    try:
        if isinstance(value, onnx.AttributeProto):
            attribute = onnx.AttributeProto.FromString(value.SerializeToString())
            attribute.name = name
            return attribute
        if getattr(value, "ndim", None) is not None:
            value = protos.tensor_proto(value) if value.ndim else value.item()
        return onnx.helper.make_attribute(name, value)
    except (TypeError, ValueError) as error:
        raise TypeError(
            f"{op}(): ONNX cannot store {name}; give it as an AttributeProto: {error}"
        ) from None


@functools.cache
def _spec_for(
    op: str, domain: str, input_count: int, attrs: tuple[str, ...], output_count: int
) -> FloatingSpec:
    history = schemas.history_of(op, domain)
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
    elif schemas.standard_schema(op, domain, None):
        raise TypeError(_describe_misfit(history[-1], input_count, attrs, output_count))
    elif not history and not domain:
        close = difflib.get_close_matches(op, schemas.standard_names(), 1)
        cure = f"did you mean {close[0]!r}?" if close else "give its domain"
        raise ValueError(f"node(): ONNX has no op {op!r}; {cure}")
    else:
        members = {
            "inputs": [
                ArgSpec(f"input {at}", ANY, optional=True) for at in range(input_count)
            ],
            "outputs": [ArgSpec("outputs", ANY, variadic=True)],
            "attrs": [AttrSpec(name, _READY_MADE) for name in attrs],
        }
    key = op, domain, input_count, attrs, output_count
    spec = FloatingSpec(op, domain=domain, extra={"x-call": key}, **members)
    spec.fitting = fitting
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

    known = sorted(n + "?" * (not a.required) for n, a in schema.attributes.items())
    return (
        f"node(): no current version of {schema.name} has {input_count} inputs, "
        f"{output_count} outputs and the attrs {list(attrs)}. Its inputs: "
        f"{listed(schema.inputs)}; outputs: {listed(schema.outputs)}; "
        f"attrs: {', '.join(known) or 'none'}"
    )


def _members_from(
    schema: Any, attrs: Sequence[str], output_count: int
) -> dict[str, Any]:
    """As a wrapper has them, so that Python numbers take their dtypes in the same way."""
    type_attrs: dict[str, AttrSpec] = {}

    def arg(formal: Any, is_input: bool) -> ArgSpec:
        parameter, is_mixed = schemas.type_parameter(formal)
        allowed = schemas.dtypes_of(schema, formal)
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
    kinds = {
        name: protos.DECLARED_TYPES[int(schema.attributes[name].type)] for name in attrs
    }
    for name in kinds.keys() & schemas.DTYPE_ATTRS:
        if kinds[name] == "int":
            kinds[name] = "type"
            if len(schema.outputs) == 1 and outputs[0].type == ANY:
                outputs = [ArgSpec(outputs[0].name, name)]
    given = [AttrSpec(name, kind) for name, kind in kinds.items()]
    return {
        "inputs": inputs,
        "outputs": outputs,
        "attrs": [*given, *type_attrs.values()],
    }
