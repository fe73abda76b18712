"""Checks a whole model, types its outputs, and traces each error to the user's line."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

import onnx
from onnx import checker

from ...runtime.toolkit import ANY
from . import facts, foreign, inference, places, schemas, subgraphs
from .draft import Draft
from .export import Export
from .inference import lacks_rank
from .protos import dtype_of_type, shape_of_type, type_proto
from .shapes import describe_mistake
from .structure import Value

# How ONNX's inference, its checker and onnxruntime lead up to the name of a node.
_BEFORE_A_NAME = re.compile(r"(?i)name: ?|node ?\(|node, \(\"|node ['\"]|node:")
_AFTER_A_NAME = re.compile(r"[)\"'\s,]|$")
_CURE = "state it with Model.declare(value, dtype, shape)"


def complete(
    model: onnx.ModelProto, export: Export, draft: Draft, outputs: Mapping[str, Value]
) -> onnx.ModelProto:
    """The model with typed outputs, once it has passed ONNX's checks."""
    contrib = list(filter(schemas.is_contrib, export.specs))
    is_standard = all(map(schemas.is_standard, export.specs))
    try:
        if not is_standard:
            inference.infer(foreign.standard_part(model, export.types()))
        inferred = inference.infer(model)
    except inference.ERRORS as error:
        raise _located(error, model, draft) from None
    # A pass node by node costs time, so it is made only where it may know more.
    has_sizes = any(spec.name in ("Shape", "Size", "Reshape") for spec in export.specs)
    symbols = _symbols(model.graph)
    for info, value in zip(inferred.graph.output, outputs.values()):
        found = facts.with_only(symbols, facts.of_type(info.type)).shape
        if has_sizes or not is_standard or found is None or None in found:
            _improve(info, found, draft.shapes.checked_fact_of(value))
    try:
        if contrib:
            types = foreign.ask_onnxruntime(inferred)
            for info, known in zip(inferred.graph.output, types):
                if lacks_rank(info):
                    info.type.CopyFrom(known)
        del inferred.graph.value_info[:]
        inferred.graph.value_info.extend(model.graph.value_info)
        additions = {spec.name for spec in contrib if not schemas.domain_of(spec)}
        with foreign.out_of_the_default_domain(inferred, additions):
            unranked = _check(inferred)
    except inference.ERRORS as error:
        raise _located(error, model, draft) from None
    for info in unranked:
        output, origin = outputs.get(info.name), ""
        if output is not None and output._is_computed:
            origin = f". It comes from {draft.steps[output._position].place}"
        if dtype_of_type(info.type) == ANY:
            raise ValueError(
                f"the dtype of {info.name!r} cannot be inferred; {_CURE}{origin}"
            )
        places.warn(
            f"the rank of {info.name!r} is unknown, which runtimes accept but "
            f"onnx.checker does not; {_CURE}{origin}"
        )
    return inferred


def _symbols(graph: onnx.GraphProto) -> set[object]:
    """The user's, as against those that inference makes up."""
    infos = (*graph.input, *graph.value_info, *graph.output)
    return {size for info in infos for size in shape_of_type(info.type) or ()}


def _improve(
    info: onnx.ValueInfoProto, found: facts.Sizes | None, fact: facts.Fact
) -> None:
    shape = facts.merged(found, fact.shape)
    if shape != found and fact.dtype != ANY and "(" not in fact.dtype:
        shape = facts.merged(shape, shape_of_type(info.type))
        info.type.CopyFrom(type_proto(fact.dtype, shape))


def _check(model: onnx.ModelProto) -> list[onnx.ValueInfoProto]:
    """Gives the inputs and outputs that have no rank."""
    graph = model.graph
    unranked = [info for info in (*graph.input, *graph.output) if lacks_rank(info)]
    if untyped := [info for info in unranked if dtype_of_type(info.type) == ANY]:
        return untyped
    # The checker insists on ranks. Lend it some, to hear what else it has to say.
    for info in unranked:
        info.type.tensor_type.shape.SetInParent()
    checker.check_model(model)
    for info in unranked:
        info.type.tensor_type.ClearField("shape")
    return unranked


def _located(error: Exception, model: onnx.ModelProto, draft: Draft) -> ValueError:
    # The errors after the first are mostly its consequences.
    text = re.split(r"\n(?=\(op_type:)", str(error).strip())[0].strip()
    positions, named = {step.name: at for at, step in enumerate(draft.steps)}, []
    for before in _BEFORE_A_NAME.finditer(text):
        ends = _AFTER_A_NAME.finditer(text, before.end())
        names = [text[before.end() : end.start()] for end in ends]
        named += [positions[name] for name in names if name in positions][-1:]
    if isinstance(error, checker.ValidationError):  # which names only the outermost
        named += [
            positions[name] for name in _invalid_nodes(model) if name in positions
        ][:1]
    if not named:
        return ValueError(f"the model is not valid: {text}")
    step = draft.steps[min(named)]  # a subgraph's nodes come before the one that has it
    inputs = list(map(draft.shapes.fact_of, step.operands))
    return ValueError(describe_mistake(step, inputs, text))


def _invalid_nodes(model: onnx.ModelProto) -> Iterator[str]:
    context = checker.C.CheckerContext()
    context.ir_version = model.ir_version
    context.opset_imports = {
        entry.domain: entry.version for entry in model.opset_import
    }
    for node in subgraphs.nodes_in([model.graph]):
        is_standard = schemas.standard_schema(node.op_type, node.domain, None)
        if is_standard and not any(subgraphs.graphs_in(node.attribute)):
            try:
                checker.check_node(node, context)
            except checker.ValidationError:
                yield node.name
