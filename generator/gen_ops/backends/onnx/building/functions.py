"""Replaces the calls of a model's local functions with their bodies.

ONNX's own inliner loses the defaults of attrs, and skips a function of another opset.
"""

import itertools
from collections.abc import Mapping, Sequence

import onnx

from ....runtime.toolkit import UniqueNames
from ..schema.protos import all_nodes, graphs_in, rename_values
from ..schema.registry import meaning_of, plain_domain

Opsets = Mapping[str, int]


def expanded(model: onnx.ModelProto) -> tuple[onnx.GraphProto, list[Opsets]]:
    """The main graph's nodes and value infos with no calls, and each node's opsets."""
    graph = onnx.GraphProto(node=model.graph.node, value_info=model.graph.value_info)
    opsets = opsets_of(*model.functions, model)
    return graph, _Expander(model).expand(graph, opsets, ())


def opsets_of(*owners: onnx.ModelProto | onnx.FunctionProto) -> dict[str, int]:
    return {plain_domain(e.domain): e.version for o in owners for e in o.opset_import}


class _Expander:
    def __init__(self, model: onnx.ModelProto) -> None:
        self._functions = {
            (plain_domain(each.domain), each.name, each.overload): each
            for each in model.functions
        }
        self._names = UniqueNames()
        for node in all_nodes(model.graph.node):
            for name in (node.name, *node.input, *node.output):
                self._names.claim(name)

    def expand(
        self, graph: onnx.GraphProto, opsets: Opsets, callers: Sequence[object]
    ) -> list[Opsets]:
        """Expands the calls in `graph`, in place. Returns the opsets of each new node."""
        nodes: list[onnx.NodeProto] = []
        versions = []
        for node in graph.node:
            for inner in graphs_in(node.attribute):
                _check_meanings(inner, self.expand(inner, opsets, callers), opsets)
            key = plain_domain(node.domain), node.op_type, node.overload
            if key in callers:
                raise ValueError(f"inline(): the function {node.op_type} calls itself")
            if function := self._functions.get(key):
                body = self._body_for(node, function)
                own = {**opsets, **opsets_of(function)}
                versions += self.expand(body, own, (*callers, key))
                nodes += body.node
                graph.value_info.extend(body.value_info)
            else:
                nodes.append(node)
                versions.append(opsets)
        del graph.node[:]
        graph.node.extend(nodes)
        return versions

    def _body_for(
        self, call: onnx.NodeProto, function: onnx.FunctionProto
    ) -> onnx.GraphProto:
        """The function's nodes, with this call's inputs, outputs and attrs."""

        def fresh(name: str) -> str:
            return self._names.claim(f"{call.name or function.name}/{name}")

        body = onnx.GraphProto(node=function.node, value_info=function.value_info)
        for node in body.node:
            node.name = fresh(node.name or node.op_type)
        given = {attribute.name: attribute for attribute in call.attribute}
        # A graph in a default reads the function's names, and one in the call does not.
        _bind(
            body, {a.name: a for a in function.attribute_proto if a.name not in given}
        )
        inputs = dict(itertools.zip_longest(function.input, call.input, fillvalue=""))
        outputs = dict(zip(function.output, call.output))
        rename_values(
            body,
            lambda name: outputs.get(name) or fresh(name),
            lambda name: inputs[name] if name in inputs else fresh(name),
        )
        _bind(body, given)
        for node in all_nodes(body.node):
            for unset in [each for each in node.attribute if each.ref_attr_name]:
                node.attribute.remove(unset)
        for name in function.input:
            if outputs.get(name):
                body.node.add(
                    op_type="Identity", input=[inputs[name]], output=[outputs[name]]
                )
        return body


def _bind(body: onnx.GraphProto, values: Mapping[str, onnx.AttributeProto]) -> None:
    for node in all_nodes(body.node):
        for attribute in node.attribute:
            if attribute.ref_attr_name in values:
                name = attribute.name
                attribute.CopyFrom(values[attribute.ref_attr_name])
                attribute.name = name


def _check_meanings(graph: onnx.GraphProto, own: list[Opsets], outer: Opsets) -> None:
    """Raises if a subgraph's node would change its meaning under the `outer` opsets."""
    for top, opsets in zip(graph.node, own):
        for node in all_nodes([top]):
            op, domain = node.op_type, plain_domain(node.domain)
            first, second = opsets.get(domain), outer.get(domain)
            if meaning_of(op, domain, first) != meaning_of(op, domain, second):
                raise ValueError(
                    f"inline(): a subgraph of opset {second} calls a function of opset "
                    f"{first}, in which {op} has another meaning"
                )
