"""Turns the steps that a model's outputs need into a ModelProto."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, Sequence

import onnx
from onnx import helper

from ...runtime import OpSpec
from ...runtime.toolkit import ANY
from . import conventions, conversion, opsets, schemas, subgraphs
from .constants import Constant
from .facts import Fact
from .nodes import FloatingSpec, unary_spec
from .opsets import InlinedSpec, Need
from .protos import DTYPES, NUMBERS, dtypes_in, element_of, type_proto, with_messages
from .structure import Body, Step, Value

# Opsets imply most of this, but a custom domain's say nothing of the dtypes it uses.
_FIRST_IR_WITH = {
    "seq(": 6,
    "optional(": 8,
    "sparse_tensor(": 8,
    "float8_e4": 9,
    "float8_e5": 9,
    "int4": 10,
    "float4": 11,
    "float8_e8": 12,
    "int2": 13,
    "float6_": 14,
}
_FIRST_IR_WITH_CONSTANTS = 4


@functools.cache
def _ir_version_for(versions: tuple[tuple[str, int], ...]) -> int:
    imports = [helper.make_opsetid(*pair) for pair in versions]
    least = helper.find_min_ir_version_for(imports, ignore_unknown=True)
    return max(least, _FIRST_IR_WITH_CONSTANTS)


class Export:
    """`names` replace the names that some values were born with.

    Large constants become extra inputs, after the user's, so that checks never copy them.
    """

    def __init__(
        self, names: Mapping[Value, str], fact_of: Callable[[Value], Fact]
    ) -> None:
        self._constants: dict[str, Constant] = {}
        """Those of the main graph, where the large ones of subgraphs go too."""
        self._names = names
        self._fact_of = fact_of
        self._used: set[Value] = set()
        self._steps: dict[Body, list[Step]] = {}
        self._specs: dict[OpSpec, Step] = {}
        self._ready_made: dict[tuple[str, str], OpSpec] = {}
        self._needs: set[Need] = set()

    def model(
        self, body: Body, outputs: Mapping[str, Value], name: str
    ) -> onnx.ModelProto:
        model = onnx.ModelProto(producer_name="gen-ops")
        self._used.update(body.inputs)
        self._mark(body, list(outputs.values()))
        self._fill(model.graph, name, body, outputs)
        versions = self._finish(model)
        if "" in versions and any(type(spec) is InlinedSpec for spec in self._specs):
            steps = {s.name: s for steps in self._steps.values() for s in steps}
            conversion.convert(model.graph, steps, versions, self._describe)
        dtypes = " ".join(self._dtypes())
        model.ir_version = max(
            [
                model.ir_version,
                *(v for mark, v in _FIRST_IR_WITH.items() if mark in dtypes),
            ]
        )
        return model

    def _dtypes(self) -> set[str]:
        dtypes = {value.dtype for value in self._used}
        for steps in self._steps.values():
            for step in steps:
                dtypes.update(value.dtype for value in step.outputs)
                dtypes.update(dtypes_in(with_messages(step.attributes)))
                for attribute in step.attributes:
                    if attribute.name in (*step.spec.type_attrs, *schemas.DTYPE_ATTRS):
                        numbers = attribute.i, *attribute.ints
                        dtypes.update(DTYPES.get(number, ANY) for number in numbers)
        return dtypes

    def take_constants(self, model: onnx.ModelProto) -> dict[str, Constant]:
        """Takes out what stood for the large ones, and the rest too, to keep the order."""
        large = sum(constant.is_large for constant in self._constants.values())
        if not large:
            return {}
        del model.graph.input[-large:]
        del model.graph.initializer[: len(self._constants) - large]
        return self._constants

    def alone(
        self, step: Step, outputs: Sequence[Value]
    ) -> tuple[onnx.ModelProto, list[Value]]:
        """A model of one step, and the values that it reads and has yet to be given."""
        self._used.update(outputs)
        self._take(step)
        model = onnx.ModelProto()
        self._add(model.graph, step)
        for value in outputs:
            model.graph.output.add(name=value.name)
        self._finish(model)
        read = self._used.difference(outputs)
        return model, [value for value in read if value._body not in self._steps]

    def _finish(self, model: onnx.ModelProto) -> dict[str, int]:
        for name, each in self._constants.items():
            if each.is_large:
                model.graph.input.add(
                    name=name, type=type_proto(each.dtype, each.shape)
                )
        versions = self._versions() or {"": schemas.OLDEST_OPSET}
        for domain, version in versions.items():
            model.opset_import.add(domain=domain, version=version)
        model.ir_version = _ir_version_for(tuple(versions.items()))
        return versions

    def _versions(self) -> dict[str, int]:
        specs = self._fixed_specs()
        # A GraphProto does not say its opset, so it takes the model's if there is one.
        domains = set(map(schemas.domain_of, specs))
        inner = self._ready_made.values()
        specs += [spec for spec in inner if schemas.domain_of(spec) not in domains]
        try:
            return opsets.opsets_for(specs, self._needs)
        except opsets.Clash as clash:
            step = self._specs.get(clash.spec)
            raise ValueError(f"{step.place}: {clash}" if step else str(clash)) from None

    def _fixed_specs(self) -> list[OpSpec]:
        return [spec for spec in self._specs if not isinstance(spec, FloatingSpec)]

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
                self._take(step)
        self._steps[body] = steps[::-1]

    def _take(self, step: Step) -> None:
        spec = step.spec
        self._used.update(step.operands)
        self._specs[spec] = step
        for body in step.bodies.values():
            self._mark(body, body.outputs)
        inner: list[onnx.NodeProto] = []
        if step.captured is not None:
            inner += subgraphs.nodes_in(subgraphs.graphs_in(step.attributes))
        if type(spec) is InlinedSpec:
            specs = [
                opsets.inlined_spec(n.op_type, n.domain, spec.opsets) for n in inner
            ]
            self._specs.update(dict.fromkeys(specs, step))
            return
        if type(spec) is FloatingSpec:
            self._needs.add(opsets.need_of_step(step))
        for node in inner:
            ready: OpSpec = OpSpec(node.op_type, domain=node.domain)
            self._ready_made[node.op_type, node.domain] = ready

    def _describe(self, value: Value) -> tuple[str, Fact]:
        return self._name(value), self._fact_of(value)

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
                if value._constant.is_large or body.parent is None:
                    self._constants[self._name(value)] = value._constant
                if not value._constant.is_large:
                    value._constant.write(graph.initializer.add(), self._name(value))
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
        need = opsets.need_of(unary_spec("Identity"), (value.dtype,), ())
        if item != value.dtype and item in NUMBERS and self._predates(need):
            # Identity takes no sequence yet, and a later opset may change the other ops.
            filler, longer = f"{label}/filler", f"{label}/longer"
            graph.initializer.add(name=filler, data_type=NUMBERS[item], dims=[0])
            graph.node.add(
                op_type="SequenceInsert", input=[source, filler], output=[longer]
            )
            graph.node.add(op_type="SequenceErase", input=[longer], output=[label])
            need = opsets.need_of(unary_spec("SequenceErase"), (value.dtype,), ())
        else:
            graph.node.add(op_type="Identity", input=[source], output=[label])
        self._needs.add(need)

    def _predates(self, need: Need) -> bool:
        standard = (spec for spec in self._fixed_specs() if not schemas.domain_of(spec))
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
            for inner in subgraphs.graphs_in(node.attribute):
                subgraphs.rename_values(inner, str, names.__getitem__)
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
