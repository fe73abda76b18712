"""Rewrites inlined nodes whose ops mean something else in the model's opset."""

from __future__ import annotations

from collections.abc import Callable, Mapping

import onnx
from onnx import helper, version_converter

from . import facts, subgraphs
from .facts import Fact
from .opsets import InlinedSpec
from .protos import type_proto
from .structure import Step, Value


def convert(
    graph: onnx.GraphProto,
    steps: Mapping[str, Step],
    version: int,
    describe: Callable[[Value], tuple[str, Fact]],
) -> None:
    """Replaces the nodes of `steps`. `describe` gives a value's name and what is known."""
    nodes: list[onnx.NodeProto] = []
    for node in graph.node:
        if node.name in steps:
            new = _converted(node, steps[node.name], version, describe)
            nodes += new.node
            graph.initializer.extend(new.initializer)
        else:
            for inner in subgraphs.graphs_in(node.attribute):
                convert(inner, steps, version, describe)
            nodes.append(node)
    del graph.node[:]
    graph.node.extend(nodes)


def _converted(
    node: onnx.NodeProto,
    step: Step,
    version: int,
    describe: Callable[[Value], tuple[str, Fact]],
) -> onnx.GraphProto:
    assert isinstance(step.spec, InlinedSpec)
    opsets = [helper.make_opsetid(*pair) for pair in step.spec.opsets]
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
        own = dict(step.spec.opsets)[""]
        raise ValueError(
            f"{step.place}: the inlined model has opset {own}, and ONNX cannot convert its "
            f"{node.op_type} to opset {version}; import opset {own}: {error}"
        ) from None
    added = [tensor for tensor in graph.initializer if tensor.name not in inputs]
    graph = onnx.GraphProto(node=graph.node, initializer=added)
    # The converter gives each node's helpers the same names.
    kept = {name: name for name in (*inputs, *outputs)}
    subgraphs.rename_all(graph, lambda name: kept.get(name, f"{step.name}/{name}"))
    for at, new in enumerate(graph.node):
        new.name = step.name if at == len(graph.node) - 1 else f"{step.name}/{at}"
    return graph
