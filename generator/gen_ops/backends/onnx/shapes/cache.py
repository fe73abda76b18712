"""Infers shapes only when they are asked for, and each of them only once."""

from collections.abc import Hashable, Sequence
from typing import Any

from onnx import AttributeProto

from ....runtime.toolkit import ANY
from ..graph.ir import Node, Value
from ..schema import registry
from . import inference, infos
from .infos import ValueInfo

# Their shapes never depend on a constant's numbers, so `x * 2` and `x * 3` share a key.
_BROADCASTING = frozenset(
    {"Add", "Sub", "Mul", "Div", "Mod", "Pow", "Max", "Min", "Where", "Equal"}
    | {"Less", "LessOrEqual", "Greater", "GreaterOrEqual"}
)


class ShapeCache:
    """Infers `nodes` in order, as far as the value that is asked for. The list may grow."""

    def __init__(self, nodes: Sequence[Node]) -> None:
        self.nodes = nodes
        self._done = 0
        self._infos: dict[Value, ValueInfo] = {}
        self._errors: dict[Value, str] = {}
        self._by_key: dict[Hashable, list[ValueInfo]] = {}

    def info_of(self, value: Value) -> ValueInfo:
        info = self._infos.get(value)
        if info is not None:
            return info
        if value.is_output:
            while self._done <= value.position:
                self._infer(self.nodes[self._done])
                self._done += 1
        elif value.constant is not None:
            self._infos[value] = infos.of_constant(value.constant)
        else:
            self._infos[value] = _with_declared(value, ValueInfo())
        return self._infos[value]

    def checked_info_of(self, value: Value) -> ValueInfo:
        """Like `info_of`, but raises ValueError if the value needs an invalid node."""
        info = self.info_of(value)
        if value in self._errors:
            raise ValueError(self._errors[value])
        return info

    def invalidate(self, value: Value) -> None:
        """Forgets a value whose declared type has changed, and all that came after it."""
        if value in self._infos:
            while self._done > value.position:
                self._done -= 1
                for output in self.nodes[self._done].outputs:
                    del self._infos[output]
                    self._errors.pop(output, None)
            self._infos.pop(value, None)

    def describe_error(self, node: Node, error: object) -> str:
        shown = ", ".join(
            info.dtype if info.shape is None else f"{info.dtype} {list(info.shape)}"
            for info in map(self.info_of, node.operands)
        )
        call = f"{node.spec.function}({shown})"
        return f"{node.place}: the model is not valid at {call}: {error}"

    def _key(self, node: Node) -> Hashable:
        """Equal for nodes whose outputs must be alike. None for one with a subgraph."""
        if node.subgraphs or node.captured is not None:
            return None
        inputs: list[Any] = [v and self.info_of(v) for v in node.inputs]
        if node.spec.name in _BROADCASTING and not all(i and i.items for i in inputs):
            inputs = [info and (info.dtype, info.shape) for info in inputs]
        attributes = map(AttributeProto.SerializeToString, node.attributes)
        return node.spec, len(node.outputs), len(node.optional), *attributes, *inputs

    def _infer(self, node: Node) -> None:
        key = self._key(node)
        found = self._by_key.get(key)
        if found is None:
            try:
                found = self._outputs_of(node)
                if key is not None:
                    self._by_key[key] = found
            except ValueError as error:
                found = [ValueInfo()] * len(node.outputs)
                if key is not None:
                    self._record_error(node, error)
        if self._errors:
            for operand in node.operands:
                if message := self._errors.get(operand):
                    self._errors.update(dict.fromkeys(node.outputs, message))
                    break
        for value, info in zip(node.outputs, found):
            is_complete = value.declared is None and info.dtype == value.dtype
            self._infos[value] = info if is_complete else _with_declared(value, info)

    def _outputs_of(self, node: Node) -> list[ValueInfo]:
        if len(node.subgraphs) == 2 and registry.key_of(node.spec) == "If":
            branches = (map(self.info_of, g.outputs) for g in node.subgraphs.values())
            return list(map(_in_common, *branches))
        return inference.outputs_of(node, self.info_of)

    def _record_error(self, node: Node, error: ValueError) -> None:
        # Inference fails for some valid nodes if an input's dtype or rank is unknown.
        inputs = map(self.info_of, node.operands)
        if all(info.dtype != ANY and info.shape is not None for info in inputs):
            message = self.describe_error(node, error)
            self._errors.update(dict.fromkeys(node.outputs, message))


def _with_declared(value: Value, found: ValueInfo) -> ValueInfo:
    """The value's declared type, with its gaps filled in from what was inferred."""
    own = infos.of_type(value.declared) if value.declared else ValueInfo(value.dtype)
    dtype = found.dtype if own.dtype == ANY else own.dtype
    shape = infos.merged(own.shape, found.shape)
    is_as_found = (dtype, shape) == (found.dtype, found.shape)
    return found if is_as_found else ValueInfo(dtype, shape)


def _in_common(first: ValueInfo, second: ValueInfo) -> ValueInfo:
    dtype = second.dtype if first.dtype == ANY else first.dtype
    a, b = first.shape, second.shape
    if a is None or b is None or len(a) != len(b):
        return ValueInfo(dtype)
    return ValueInfo(dtype, tuple([x if x == y else None for x, y in zip(a, b)]))
