"""Turns the steps that a model's outputs need into a ModelProto."""

from __future__ import annotations

from collections.abc import Mapping

import onnx
from onnx import helper

from ...runtime import OpSpec
from ...runtime.toolkit import ANY
from . import conventions, schemas, subgraphs
from .opsets import Need, need_of, opsets_for
from .own_ops import OWN_OPS
from .protos import NUMBERS, element_of, type_proto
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
        self._ready_made: dict[tuple[str, str], OpSpec] = {}
        self._needs: set[Need] = set()

    def model(
        self, body: Body, outputs: Mapping[str, Value], name: str
    ) -> onnx.ModelProto:
        model = onnx.ModelProto(producer_name="gen-ops")
        self._used.update(body.inputs)
        self._mark(body, list(outputs.values()))
        self._fill(model.graph, name, body, outputs)
        opsets = self.opsets() or {"": schemas.OLDEST_OPSET}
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
        self._note(step)
        for body in step.bodies.values():
            self._mark(body, body.outputs)
        graph = onnx.GraphProto()
        self._add(graph, step)
        return graph.node[0]

    def opsets(self) -> dict[str, int]:
        # A GraphProto does not say its opset, so it takes the model's if there is one.
        domains = set(map(schemas.domain_of, self._specs))
        inner = self._ready_made.values()
        others = [spec for spec in inner if schemas.domain_of(spec) not in domains]
        return opsets_for([*self._specs, *others], max(self._needs, default=None))

    @property
    def used(self) -> set[Value]:
        return self._used

    @property
    def specs(self) -> list[OpSpec]:
        return [*self._specs, *self._ready_made.values()]

    def types(self) -> dict[str, onnx.TypeProto]:
        """Of the values in use, by name, those that are known without inference."""
        return {
            self._name(value): value._stated or type_proto(value.dtype)
            for value in self._used
            if value.dtype != ANY
        }

    def _mark(self, body: Body, outputs: list[Value]) -> None:
        used = self._used
        used.update(outputs)
        steps = []
        for step in reversed(body.steps):
            if not used.isdisjoint(step.outputs) or not step.outputs:
                steps.append(step)
                self._note(step)
                used.update(step.operands)
                for inner in step.bodies.values():
                    self._mark(inner, inner.outputs)
        self._steps[body] = steps[::-1]

    def _note(self, step: Step) -> None:
        if step.spec in OWN_OPS:
            self._needs.add(need_of(step.spec.name, step.operands[0].dtype))
        else:
            self._specs[step.spec] = None
        if step.captured is not None:
            for node in subgraphs.nodes_in(subgraphs.graphs_in(step.attributes)):
                spec: OpSpec = OpSpec(node.op_type, domain=node.domain)
                self._ready_made[node.op_type, node.domain] = spec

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
                self._copy(graph, value, label)
            graph.output.add(name=label, type=value._stated or type_proto(value.dtype))

    def _copy(self, graph: onnx.GraphProto, value: Value, label: str) -> None:
        source, item = self._name(value), element_of(value.dtype)
        need = need_of("Identity", value.dtype)
        if item != value.dtype and item in NUMBERS and self._predates(need):
            # Identity takes no sequence yet, and a later opset may change the other ops.
            filler, longer = f"{label}/filler", f"{label}/longer"
            graph.initializer.add(name=filler, data_type=NUMBERS[item], dims=[0])
            graph.node.add(
                op_type="SequenceInsert", input=[source, filler], output=[longer]
            )
            graph.node.add(op_type="SequenceErase", input=[longer], output=[label])
            need = need_of("SequenceInsert", value.dtype)
        else:
            graph.node.add(op_type="Identity", input=[source], output=[label])
        self._needs.add(need)

    def _predates(self, need: Need) -> bool:
        standard = (spec for spec in self._specs if not schemas.domain_of(spec))
        return (
            max(map(schemas.version_of, standard), default=need.version) < need.version
        )

    def _add(self, graph: onnx.GraphProto, step: Step) -> None:
        inputs = [self._name(value) for value in step.inputs]
        while (
            inputs and not inputs[-1] and len(inputs) > schemas.least_inputs(step.spec)
        ):
            inputs.pop()
        node = graph.node.add(
            op_type=step.spec.name,
            domain=schemas.domain_of(step.spec) or None,
            name=step.name,
            input=inputs,
            output=self._output_names(step),
            attribute=step.attributes,
        )
        if step.captured:
            names = {name: self._name(value) for name, value in step.captured.items()}
            subgraphs.rename_outer(node.attribute, names)
        for attr, body in step.bodies.items():
            proto = node.attribute.add(name=attr, type=onnx.AttributeProto.GRAPH)
            self._fill(
                proto.g, f"{step.name}/{attr}", body, self._labelled(step, attr, body)
            )

    def _output_names(self, step: Step) -> list[str]:
        if not step.optional:
            return [self._name(value) for value in step.outputs]
        unused = set(step.optional) - self._used
        is_partial = len(unused) < len(step.optional)
        if is_partial and conventions.has_all_outputs_or_one(step.spec):
            unused.clear()
        names = ["" if v in unused else self._name(v) for v in step.outputs]
        while names and not names[-1]:
            names.pop()
        return names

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
