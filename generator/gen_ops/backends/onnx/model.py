"""The backend that collects calls into an ONNX model."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NoReturn

import onnx

from ...runtime import AttrSpec, Backend, Node, OpSpec
from ...runtime.toolkit import ANY, DTypeLike, UniqueNames, dtype_name, flatten, must_be
from . import conventions, inference, protos, schemas
from .export import Export
from .structure import Body, Step, Value


class _Onnx(Backend):
    def translate_attr(self, attr: AttrSpec, value: Any) -> Any:
        """ONNX knows dtypes by number."""
        if attr.kind != "type":
            return value
        if attr.is_list and isinstance(value, (list, tuple)):
            return [protos.DTYPES.get(v, v) if type(v) is int else v for v in value]
        return protos.DTYPES.get(value, value) if type(value) is int else value


class NoModel(_Onnx):
    """Where an ONNX package's calls go outside any model."""

    def execute(self, node: Node) -> NoReturn:
        raise RuntimeError(
            f"{node.spec.function}(): ONNX ops add nodes to a model; call it inside "
            f"`with Model() as m:` (from {__package__} import Model)"
        )


class Model(_Onnx):
    """Inside `with Model() as m:`, calls add nodes; `m.build` gives the ModelProto.

    `custom_domains` are those that the runtime will have kernels for. An op of any other
    domain that onnx and onnxruntime do not know is replaced by its decomposition, if any.
    """

    def __init__(
        self, name: str = "model", *, custom_domains: Iterable[str] = ()
    ) -> None:
        self._name = name
        self._custom_domains = frozenset(custom_domains)
        self._main = self._body = Body()
        self._node_names = UniqueNames()
        self._value_names = UniqueNames()
        self._named: dict[str, Value] = {}

    def input(
        self,
        name: str,
        dtype: DTypeLike | int | onnx.TypeProto,
        shape: protos.Shape = None,
    ) -> Value:
        """A graph input. In `shape`, a string is a symbolic size and None an unknown one."""
        stated = _type(dtype, shape)
        value = Value(self._main, name, protos.dtype_of_type(stated), stated)
        self._main.inputs.append(self._publish(value))
        return value

    def initializer(
        self, name: str, data: Any, dtype: DTypeLike | int | None = None
    ) -> Value:
        """A named constant, such as a weight."""
        tensor = protos.tensor_proto(data, ANY if dtype is None else _dtype(dtype))
        stated = _type(tensor.data_type, list(tensor.dims))
        value = Value(self._main, name, protos.dtype_of_type(stated), stated, tensor)
        self._main.constants.append(self._publish(value))
        return value

    def declare(
        self,
        value: Value,
        dtype: DTypeLike | int | onnx.TypeProto,
        shape: protos.Shape = None,
    ) -> Value:
        """States the type of a value where it cannot be inferred. Returns the value."""
        stated = _type(dtype, shape)
        name = protos.dtype_of_type(stated)
        if self._visible(value, "declare()").dtype not in (ANY, name):
            raise TypeError(f"declare(): {value.name!r} is {value.dtype}, not {name}")
        value.dtype, value._stated = name, stated
        return value

    def build(self, outputs: Mapping[str, Value]) -> onnx.ModelProto:
        """The checked model that computes `outputs`, without the nodes they do not need."""
        if not isinstance(outputs, Mapping) or not outputs:
            raise TypeError(
                "build(): outputs must be a dict of names and values, not empty"
            )
        names: dict[Value, str] = {}
        for name, value in outputs.items():
            self._visible(value, f"build(): output {name!r}")
            if self._named.get(name, value) is not value:
                raise ValueError(
                    f"build(): an input or initializer is already named {name!r}"
                )
            if value._constant is None and self._named.get(value.name) is not value:
                names.setdefault(value, name)
        taken = {*outputs, *self._named}
        for value in _all_values(self._main):
            if value.name in taken and self._named.get(value.name) is not value:
                names.setdefault(value, self._value_names.claim(value.name))
        return inference.complete(Export(names).model(self._main, outputs, self._name))

    def dtype_of(self, value: Any) -> str | None:
        if isinstance(value, onnx.TensorProto):
            return protos.DTYPES.get(value.data_type)
        return value.dtype if isinstance(value, Value) else None

    def convert(self, value: Any, dtype: str) -> Value:
        tensor = protos.tensor_proto(value, dtype)
        name = self._value_names.claim("constant")
        constant = Value(
            self._body, name, protos.DTYPES[tensor.data_type], constant=tensor
        )
        self._body.constants.append(constant)
        return constant

    def supports(self, spec: OpSpec) -> bool:
        return spec.domain in self._custom_domains or schemas.is_known(spec)

    def execute(self, node: Node) -> Any:
        spec = node.spec
        inputs: list[Value | None] = []
        for arg, entry in zip(spec.inputs, node.inputs):
            if entry is None and not arg.is_list:
                inputs.append(None)
            inputs += [self._operand(value, spec) for value in flatten([arg], [entry])]
        bodies = {
            name: self._trace(value, node, name)
            for name, value in node.attrs.items()
            if callable(value)
        }
        if any(arg.variadic for arg in spec.outputs):
            _fix_output_count(node, bodies)
        name = self._node_names.claim(node.name or spec.name)
        step = Step(spec, name, inputs, _attributes(node, bodies), bodies)
        results = self._make_outputs(node, step)
        if any(value.dtype == ANY for value in step.outputs):
            inference.settle_dtypes(step)
        self._body.steps.append(step)
        return tuple(results) if len(results) > 1 else next(iter(results), None)

    def _make_outputs(self, node: Node, step: Step) -> list[Any]:
        def make(dtype: str) -> Value:
            name = self._value_names.claim(f"{step.name}_{len(step.outputs)}")
            step.outputs.append(Value(self._body, name, dtype))
            return step.outputs[-1]

        results = [
            (
                [make(dtype) for dtype in dtypes]
                if isinstance(dtypes, list)
                else make(dtypes)
            )
            for dtypes in node.output_dtypes()
        ]
        for arg, result in zip(node.spec.outputs, results):
            if (
                arg.optional
                and isinstance(result, Value)
                and not conventions.needs_output(node, arg)
            ):
                step.optional.append(result)
        return results

    def _trace(self, function: Callable[..., Any], node: Node, attr: str) -> Body:
        body = Body(self._body)
        for stated in conventions.body_inputs(node):
            name = self._value_names.claim(f"{attr}_input")
            body.inputs.append(Value(body, name, protos.dtype_of_type(stated), stated))
        outer, self._body = self._body, body
        try:
            with self:
                result = function(*body.inputs)
            if result is None:
                raise TypeError(
                    f"{node.spec.function}(): {attr} must return its outputs"
                )
            results = result if isinstance(result, (list, tuple)) else [result]
            body.outputs = [self._operand(value, node.spec) for value in results]
        finally:
            self._body = outer
        return body

    def _operand(self, value: Any, spec: OpSpec) -> Value:
        if not isinstance(value, Value):
            return self.convert(value, ANY)
        if value._body is self._body:
            return value
        if value._constant is not None and value._stated is None:
            # A nameless constant, which a tape brings from the model it was made for.
            return self.convert(value._constant, ANY)
        return self._visible(value, f"{spec.function}()")

    def _visible(self, value: object, context: str) -> Value:
        if not isinstance(value, Value):
            raise TypeError(
                f"{context}: expected one value of this model, not {value!r}"
            )
        body: Body | None = self._body
        while body is not None and body is not value._body:
            body = body.parent
        if body is None:
            raise ValueError(
                f"{context}: {value.name!r} belongs to another model, "
                "or to a subgraph that did not return it"
            )
        return value

    def _publish(self, value: Value) -> Value:
        if not value.name or value.name in self._named:
            raise ValueError(
                f"an input or initializer needs a name of its own, not {value.name!r}"
            )
        self._value_names.claim(value.name)
        self._named[value.name] = value
        return value


def _all_values(body: Body) -> Iterable[Value]:
    yield from body.inputs
    yield from body.constants
    for step in body.steps:
        yield from step.outputs
        for inner in step.bodies.values():
            yield from _all_values(inner)


def _dtype(dtype: DTypeLike | int) -> str:
    name = protos.DTYPES.get(dtype) if isinstance(dtype, int) else dtype_name(dtype)
    if name is None:
        raise ValueError(f"{dtype!r} is not a dtype")
    return name


def _type(
    dtype: DTypeLike | int | onnx.TypeProto, shape: protos.Shape
) -> onnx.TypeProto:
    return (
        dtype
        if isinstance(dtype, onnx.TypeProto)
        else protos.type_proto(_dtype(dtype), shape)
    )


def _fix_output_count(node: Node, bodies: Mapping[str, Body]) -> None:
    fixed = conventions.output_count(node, bodies)
    if fixed is not None:
        if node.output_count not in (None, fixed):
            wanted = f"{fixed}, as the rest of the call says"
            raise ValueError(
                must_be(node.spec, "output_count", wanted, node.output_count)
            )
        node.output_count = fixed


def _attributes(node: Node, bodies: Mapping[str, Body]) -> list[onnx.AttributeProto]:
    spec, attributes = node.spec, []
    for name, value in node.attrs.items():
        # In ONNX, the inputs' dtypes and number are not attributes.
        if name not in spec.inferred and name not in bodies:
            attr = spec.attr[name]
            try:
                proto = protos.attribute(attr, value)
            except (TypeError, ValueError) as error:
                message = must_be(
                    spec, attr.param, f"a {attr.type} that ONNX can store", value
                )
                raise TypeError(f"{message}: {error}") from None
            # Evaluators trip over some attrs, even at the value they have when absent.
            if proto != schemas.defaults_of(spec).get(name):
                attributes.append(proto)
    return attributes
