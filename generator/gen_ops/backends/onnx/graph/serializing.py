"""Writes a graph, or one node of it, as a ModelProto."""

from collections.abc import Mapping, Sequence

import onnx

from ....runtime import OpSpec
from ....runtime.toolkit import ANY
from ..schema import choices, opsets, registry
from ..schema.dtypes import NUMBERS, element_of, type_proto
from ..schema.protos import all_nodes, graphs_in, rename_values
from ..schema.specs import InlinedSpec, UnversionedSpec, inlined_spec, unversioned_spec
from .constants import Constant
from .ir import Graph, Node, Value


class Serializer:
    """Writes one model, with new `names` for some of its values.

    Each large constant is written as an extra input, so that checks never copy its data.
    """

    def __init__(self, names: Mapping[Value, str]) -> None:
        self.used: set[Value] = set()
        self.nodes: dict[Graph, list[Node]] = {}
        """For each graph, the nodes that the outputs need."""
        self.specs: dict[OpSpec, Node] = {}
        """Each op in use, with a node that errors can point to."""
        self.inner_specs: dict[tuple[str, str], OpSpec] = {}
        """The ops in the GraphProtos that the user gave, which state no opset."""
        self.constants: dict[str, Constant] = {}
        """The main graph's constants, and the large ones of subgraphs, which join them."""
        self._names = names
        self._required: set[opsets.Requirement] = set()

    def write_graph(
        self, graph: Graph, name: str, outputs: Mapping[str, Value]
    ) -> onnx.ModelProto:
        model = onnx.ModelProto(producer_name="gen-ops")
        self.used.update(graph.inputs)
        self._keep_graph(graph, list(outputs.values()))
        self._fill(model.graph, name, graph, outputs)
        return self._finish(model)

    def write_node(self, node: Node, outputs: Sequence[Value]) -> onnx.ModelProto:
        """A model of one node. The caller must add the values that the node reads."""
        model = onnx.ModelProto()
        self.used.update(outputs)
        self._keep_node(node)
        self._add_node(model.graph, node)
        for value in outputs:
            model.graph.output.add(name=value.name)
        return self._finish(model)

    def name_of(self, value: Value | None) -> str:
        return "" if value is None else self._names.get(value) or value.name

    def _keep_graph(self, graph: Graph, outputs: list[Value]) -> None:
        """Finds the nodes that the outputs need, from the last to the first."""
        self.used.update(outputs)
        nodes = []
        for node in reversed(graph.nodes):
            if not self.used.isdisjoint(node.outputs) or not node.outputs:
                nodes.append(node)
                self._keep_node(node)
        self.nodes[graph] = nodes[::-1]

    def _keep_node(self, node: Node) -> None:
        spec = node.spec
        self.used.update(node.operands)
        self.specs[spec] = node
        for graph in node.subgraphs.values():
            self._keep_graph(graph, graph.outputs)
        if type(spec) is UnversionedSpec:
            self._required.add(_requirement_of(node))
        if node.captured is not None:
            for inner in all_nodes(
                n for g in graphs_in(node.attributes) for n in g.node
            ):
                op, domain = inner.op_type, inner.domain
                if type(spec) is InlinedSpec:
                    self.specs[inlined_spec(op, domain, spec.opsets)] = node
                else:
                    self.inner_specs[op, domain] = OpSpec(op, domain=domain)

    def _finish(self, model: onnx.ModelProto) -> onnx.ModelProto:
        for name, each in self.constants.items():
            if each.is_large:
                model.graph.input.add(
                    name=name, type=type_proto(each.dtype, each.shape)
                )
        versions = self._choose_opsets() or {"": registry.OLDEST_OPSET}
        for domain, version in versions.items():
            model.opset_import.add(domain=domain, version=version)
        model.ir_version = opsets.ir_version_for(tuple(versions.items()))
        return model

    def _choose_opsets(self) -> dict[str, int]:
        specs = self._versioned_specs()
        # The ops in a GraphProto count only for a domain that has no other op.
        domains = set(map(registry.domain_of, specs))
        inner = self.inner_specs.values()
        specs += [spec for spec in inner if registry.domain_of(spec) not in domains]
        try:
            return opsets.choose(specs, self._required)
        except opsets.OpsetConflict as error:
            node = self.specs.get(error.spec)
            raise ValueError(f"{node.place}: {error}" if node else str(error)) from None

    def _versioned_specs(self) -> list[OpSpec]:
        return [spec for spec in self.specs if type(spec) is not UnversionedSpec]

    def _fill(
        self,
        proto: onnx.GraphProto,
        name: str,
        graph: Graph,
        outputs: Mapping[str, Value],
    ) -> None:
        proto.name, name_of = name, self.name_of
        for value in graph.inputs:
            proto.input.add(name=name_of(value), type=value.declared)
        for value in graph.constants:
            if value in self.used and value.constant is not None:
                if value.constant.is_large or graph.parent is None:
                    self.constants[name_of(value)] = value.constant
                if not value.constant.is_large:
                    value.constant.write(proto.initializer.add(), name_of(value))
        for node in self.nodes[graph]:
            self._add_node(proto, node)
            for value in node.outputs:
                if (
                    value.declared
                    and value in self.used
                    and name_of(value) not in outputs
                ):
                    proto.value_info.add(name=name_of(value), type=value.declared)
        for label, value in outputs.items():
            if name_of(value) != label:
                self._add_copy(proto, value, label)
            proto.output.add(name=label, type=value.declared or type_proto(value.dtype))

    def _add_copy(self, proto: onnx.GraphProto, value: Value, label: str) -> None:
        """Gives a value a second name, `label`."""
        source, item, op = self.name_of(value), element_of(value.dtype), "Identity"
        if item != value.dtype and item in NUMBERS and self._is_too_new(op, value):
            # This opset's Identity takes no sequence, and a later opset may change other
            # ops. Adding an item and erasing it makes a copy too.
            filler, longer = f"{label}/filler", f"{label}/longer"
            proto.initializer.add(name=filler, data_type=NUMBERS[item], dims=[0])
            inputs = [source, filler]
            proto.node.add(op_type="SequenceInsert", input=inputs, output=[longer])
            source, op = longer, "SequenceErase"
        proto.node.add(op_type=op, input=[source], output=[label])
        self._required.add(_unary_requirement(op, value))

    def _is_too_new(self, op: str, value: Value) -> bool:
        """Whether calling `op` on the value needs a later opset than the other ops have."""
        needed = _unary_requirement(op, value).version
        specs = (
            spec for spec in self._versioned_specs() if not registry.domain_of(spec)
        )
        return max(map(registry.version_of, specs), default=needed) < needed

    def _add_node(self, graph: onnx.GraphProto, node: Node) -> None:
        inputs = [self.name_of(value) for value in node.inputs]
        while (
            inputs and not inputs[-1] and len(inputs) > registry.least_inputs(node.spec)
        ):
            inputs.pop()
        # Setting the fields one by one is quicker than passing them to `add`.
        proto = graph.node.add()
        proto.op_type, proto.name = node.spec.name, node.name
        proto.input.extend(inputs)
        proto.output.extend(self._output_names(node))
        if domain := registry.domain_of(node.spec):
            proto.domain = domain
        if node.attributes:
            proto.attribute.extend(node.attributes)
        if node.captured:
            names = {name: self.name_of(value) for name, value in node.captured.items()}
            for inner in graphs_in(proto.attribute):
                rename_values(inner, lambda own: own, names.__getitem__)
        for attr, subgraph in node.subgraphs.items():
            name = f"{node.name}/{attr}"
            inner = proto.attribute.add(name=attr, type=onnx.AttributeProto.GRAPH).g
            self._fill(inner, name, subgraph, self._subgraph_outputs(subgraph, name))

    def _output_names(self, node: Node) -> list[str]:
        if not node.optional:
            return [self.name_of(value) for value in node.outputs]
        unused = set(node.optional) - self.used
        is_partial = len(unused) < len(node.optional)
        if is_partial and registry.key_of(node.spec) == "BatchNormalization":
            unused.clear()  # it must have all of its optional outputs, or none
        names = ["" if v in unused else self.name_of(v) for v in node.outputs]
        while names and not names[-1]:
            names.pop()
        return names

    def _subgraph_outputs(self, graph: Graph, name: str) -> dict[str, Value]:
        """Names a subgraph's outputs, which must be distinct and made by its own nodes."""
        made = {value for node in graph.nodes for value in node.outputs}
        outputs = {}
        for index, value in enumerate(graph.outputs):
            outputs[self.name_of(value) if value in made else f"{name}:{index}"] = value
            made.discard(value)
        return outputs


def _unary_requirement(op: str, value: Value) -> opsets.Requirement:
    return opsets.requirement_of(unversioned_spec(op, "", 1, (), 1), (value.dtype,), ())


def _requirement_of(node: Node) -> opsets.Requirement:
    """The first version of a node's op that takes its dtypes and its string attrs."""
    inputs = tuple([ANY if value is None else value.dtype for value in node.inputs])
    outputs = tuple([value.dtype for value in node.outputs])
    found = opsets.requirement_of(node.spec, inputs, outputs)
    for attribute in node.attributes:
        if attribute.s:
            version = choices.first_version_with(node.spec, attribute.name, attribute.s)
            found = found._replace(version=max(found.version, version))
    return found
