"""Turns the steps that a model's outputs need into a ModelProto."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

import onnx
from onnx import helper

from ...runtime import OpSpec
from ...runtime.toolkit import dtype_family
from . import schemas
from .protos import type_proto
from .structure import Body, Step, Value

# Opsets imply most of this, but a custom domain's say nothing of the dtypes it uses.
_FIRST_IR_WITH = {
    "optional(": 8,
    "float8_e4": 9,
    "float8_e5": 9,
    "int4": 10,
    "float4": 11,
    "float8_e8": 12,
    "int2": 13,
    "float6_": 14,
}
_FIRST_IR_WITH_CONSTANTS = 4


class Export:
    """`names` replace the names that some values were born with."""

    def __init__(self, names: Mapping[Value, str]) -> None:
        self._names = names
        self._used: set[Value] = set()
        self._steps: dict[Body, list[Step]] = {}
        self._specs: dict[OpSpec, None] = {}
        self._ready_made: list[OpSpec] = []
        self._needs_identity = False

    def model(
        self, body: Body, outputs: Mapping[str, Value], name: str
    ) -> onnx.ModelProto:
        model = onnx.ModelProto(producer_name="gen-ops")
        self._used.update(body.inputs)
        self._mark(body, list(outputs.values()))
        self._fill(model.graph, name, body, outputs)
        opsets = self.opsets()
        if "" not in opsets and (self._needs_identity or not opsets):
            plain = all(dtype_family(value.dtype) for value in outputs.values())
            opsets[""] = schemas.OLDEST_OPSET if plain else 16
        model.opset_import.extend(helper.make_opsetid(*pair) for pair in opsets.items())
        dtypes = " ".join({value.dtype for value in self._used})
        model.ir_version = max(
            helper.find_min_ir_version_for(model.opset_import, ignore_unknown=True),
            _FIRST_IR_WITH_CONSTANTS,
            *(version for mark, version in _FIRST_IR_WITH.items() if mark in dtypes),
        )
        return model

    def node(self, step: Step) -> onnx.NodeProto:
        """One step by itself, with all its outputs."""
        self._used.update(step.outputs)
        for body in step.bodies.values():
            self._mark(body, body.outputs)
        graph = onnx.GraphProto()
        self._add(graph, step)
        return graph.node[0]

    def opsets(self) -> dict[str, int]:
        # A GraphProto does not say its opset, so it takes the model's if there is one.
        return schemas.opsets_for(self._ready_made) | schemas.opsets_for(self._specs)

    @property
    def used(self) -> set[Value]:
        return self._used

    def _mark(self, body: Body, outputs: list[Value]) -> None:
        used = self._used
        used.update(outputs)
        steps = []
        for step in reversed(body.steps):
            if not used.isdisjoint(step.outputs) or not step.outputs:
                steps.append(step)
                used.update(step.operands)
                for inner in step.bodies.values():
                    self._mark(inner, inner.outputs)
        self._steps[body] = steps[::-1]

    def _name(self, value: Value | None) -> str:
        return "" if value is None else self._names.get(value) or value.name

    def _fill(
        self,
        graph: onnx.GraphProto,
        name: str,
        body: Body,
        outputs: Mapping[str, Value],
    ) -> None:
        graph.name = name
        for value in body.inputs:
            graph.input.add(name=self._name(value), type=value._stated)
        for value in body.constants:
            if value in self._used and value._constant is not None:
                graph.initializer.append(value._constant)
                graph.initializer[-1].name = self._name(value)
        for step in self._steps[body]:
            self._add(graph, step)
            for value in step.outputs:
                if (
                    value._stated
                    and value in self._used
                    and self._name(value) not in outputs
                ):
                    graph.value_info.add(name=self._name(value), type=value._stated)
        for label, value in outputs.items():
            if self._name(value) != label:
                graph.node.add(
                    op_type="Identity", input=[self._name(value)], output=[label]
                )
                self._needs_identity = True
            graph.output.add(name=label, type=value._stated or type_proto(value.dtype))

    def _add(self, graph: onnx.GraphProto, step: Step) -> None:
        self._specs[step.spec] = None
        inputs = [self._name(value) for value in step.inputs]
        outputs = [
            (
                ""
                if value in step.optional and value not in self._used
                else self._name(value)
            )
            for value in step.outputs
        ]
        for names in (inputs, outputs):
            while names and not names[-1]:
                names.pop()
        node = graph.node.add(
            op_type=step.spec.name,
            domain=schemas.domain_of(step.spec) or None,
            name=step.name,
            input=inputs,
            output=outputs,
            attribute=step.attributes,
        )
        if step.attributes:
            self._ready_made += _ops_within(step.attributes)
        for attr, body in step.bodies.items():
            proto = node.attribute.add(name=attr, type=onnx.AttributeProto.GRAPH)
            self._fill(
                proto.g, f"{step.name}/{attr}", body, self._labelled(step, attr, body)
            )

    def _labelled(self, step: Step, attr: str, body: Body) -> dict[str, Value]:
        """A subgraph's outputs must be distinct, and made by its own nodes."""
        made = {value for inner in body.steps for value in inner.outputs}
        outputs = {}
        for index, value in enumerate(body.outputs):
            outputs[
                self._name(value) if value in made else f"{step.name}/{attr}:{index}"
            ] = value
            made.discard(value)
        return outputs


def _ops_within(attributes: Iterable[onnx.AttributeProto]) -> Iterator[OpSpec]:
    for attribute in attributes:
        if attribute.type == attribute.GRAPH:
            for node in attribute.g.node:
                yield OpSpec(node.op_type, domain=node.domain)
                yield from _ops_within(node.attribute)
