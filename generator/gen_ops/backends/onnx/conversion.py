"""Brings nodes up to the model's opset, where an inlined model has made it differ."""

from __future__ import annotations

from collections.abc import Callable, Mapping

import onnx
from onnx import helper, version_converter

from . import facts, schemas, subgraphs
from .facts import Fact
from .nodes import FloatingSpec
from .protos import type_proto
from .structure import Step, Value

_Describe = Callable[[Value], tuple[str, Fact]]
"""Gives a value's name in the model, and what is known of it."""


def convert(
    graph: onnx.GraphProto,
    steps: Mapping[str, Step],
    versions: Mapping[str, int],
    describe: _Describe,
) -> None:
    nodes: list[onnx.NodeProto] = []
    for node in graph.node:
        step = steps.get(node.name)
        if step and step.bodies:
            for attribute in node.attribute:
                if attribute.name in step.bodies:
                    convert(attribute.g, steps, versions, describe)
        elif step and _is_outdated(node, step, versions[""]):
            new = _converted(node, step, versions, describe)
            nodes += new.node
            graph.initializer.extend(new.initializer)
            continue
        nodes.append(node)
    del graph.node[:]
    graph.node.extend(nodes)


def _is_outdated(node: onnx.NodeProto, step: Step, version: int) -> bool:
    if isinstance(step.spec, FloatingSpec) or node.domain:
        return False
    own = schemas.version_of(step.spec)
    return any(
        schemas.meaning_of(each.op_type, "", own)
        != schemas.meaning_of(each.op_type, "", version)
        for each in _with_inner(node)
        if not each.domain
    )


def _converted(
    node: onnx.NodeProto, step: Step, versions: Mapping[str, int], describe: _Describe
) -> onnx.GraphProto:
    own, version = schemas.version_of(step.spec), versions[""]
    opsets = [helper.make_opsetid(*pair) for pair in {**versions, "": own}.items()]
    model = onnx.ModelProto(ir_version=onnx.IR_VERSION, opset_import=opsets)
    model.graph.node.append(node)
    inputs, outputs = dict(map(describe, step.operands)), dict(
        map(describe, step.outputs)
    )
    for name, fact in inputs.items():
        facts.supply(model.graph, name, fact)
    for name in filter(None, node.output):
        fact = outputs[name]
        model.graph.output.add(name=name, type=type_proto(fact.dtype, fact.shape))
    try:
        graph = version_converter.convert_version(model, version).graph
    except (RuntimeError, ValueError, version_converter.ConvertError) as error:
        raise ValueError(
            f"{step.place}: this {node.op_type} has opset {own}, and ONNX cannot convert "
            f"it to opset {version}; give the wrappers and inlined models one opset: {error}"
        ) from None
    added = [tensor for tensor in graph.initializer if tensor.name not in inputs]
    graph = onnx.GraphProto(node=graph.node, initializer=added)
    # The converter gives each node's helpers the same names.
    subgraphs.rename_values(
        graph, lambda name: name if name in outputs else f"{step.name}/{name}", str
    )
    for at, new in enumerate(graph.node):
        new.name = step.name if at == len(graph.node) - 1 else f"{step.name}/{at}"
    return graph


def _with_inner(node: onnx.NodeProto) -> list[onnx.NodeProto]:
    return [node, *subgraphs.nodes_in(subgraphs.graphs_in(node.attribute))]
