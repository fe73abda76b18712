"""Asks ONNX, and for its own ops onnxruntime, for the types of values."""

from __future__ import annotations

import contextlib
import itertools
import warnings

import onnx
from onnx import checker, shape_inference

from ...runtime.toolkit import ANY, dtype_name
from . import foreign, schemas
from .export import Export
from .protos import dtype_of_type, type_proto
from .structure import Step

_ERRORS = (shape_inference.InferenceError, checker.ValidationError)


def settle_dtypes(step: Step) -> None:
    """Finds the output dtypes that the op's definition leaves open."""
    if not schemas.is_standard(step.spec):
        return
    export = Export({})
    node = export.node(step)
    outer = (v for v in export.used if v._body not in step.bodies.values())
    known = {*step.operands, *outer}.difference(step.outputs)
    types = {value.name: value._stated or type_proto(value.dtype) for value in known}
    # Without shapes some ops cannot tell; `build` has them, and reports real mistakes.
    with contextlib.suppress(*_ERRORS, ValueError):
        versions = export.opsets()
        schema = schemas.standard_schema(
            node.op_type, node.domain, versions[node.domain]
        )
        if schema is None:
            return
        opsets = [onnx.helper.make_opsetid(*pair) for pair in versions.items()]
        found = shape_inference.infer_node_outputs(
            schema, node, types, opset_imports=opsets
        )
        for value in step.outputs:
            if value.dtype == ANY and value.name in found:
                value.dtype = dtype_of_type(found[value.name])


def _lacks_rank(info: onnx.ValueInfoProto) -> bool:
    kind = info.type.WhichOneof("value")
    return kind is None or (
        kind == "tensor_type" and not info.type.tensor_type.HasField("shape")
    )


def _infer(model: onnx.ModelProto) -> onnx.ModelProto:
    return shape_inference.infer_shapes(model, check_type=True, strict_mode=True)


def complete(model: onnx.ModelProto, export: Export) -> onnx.ModelProto:
    """The model with typed outputs, once it has passed ONNX's checks."""
    contrib = list(filter(schemas.is_contrib, export.specs))
    try:
        if not all(map(schemas.is_standard, export.specs)):
            _infer(foreign.standard_part(model, export.types()))
        inferred = _infer(model)
        while any(map(_lacks_rank, inferred.graph.output)) and _keep_loop_ranks(
            inferred
        ):
            inferred = _infer(inferred)
        if contrib:
            _ask_onnxruntime(inferred)
        del inferred.graph.value_info[:]
        inferred.graph.value_info.extend(model.graph.value_info)
        additions = {spec.name for spec in contrib if not schemas.domain_of(spec)}
        with foreign.out_of_the_default_domain(inferred, additions):
            _check(inferred)
    except _ERRORS as error:
        raise ValueError(f"the model is not valid: {error}") from None
    return inferred


def _check(model: onnx.ModelProto) -> None:
    graph = model.graph
    unranked = [info for info in (*graph.input, *graph.output) if _lacks_rank(info)]
    cure = "state it with Model.declare(value, dtype, shape)"
    for info in unranked:
        if dtype_of_type(info.type) == ANY:
            raise ValueError(f"the dtype of {info.name!r} cannot be inferred; {cure}")
    # The checker insists on ranks. Lend it some, to hear what else it has to say.
    for info in unranked:
        info.type.tensor_type.shape.SetInParent()
    checker.check_model(model)
    for info in unranked:
        info.type.tensor_type.ClearField("shape")
        message = f"the rank of {info.name!r} is unknown, which runtimes accept but onnx.checker does not; {cure}"
        warnings.warn(message, stacklevel=4)


def _keep_loop_ranks(model: onnx.ModelProto) -> bool:
    """ONNX drops the shape of whatever a Loop carries; restores ranks that it keeps.

    Tries each initial value's rank on the body, and believes it if ONNX then infers the
    same rank for the next value. Returns whether anything was learnt.
    """
    trial = onnx.ModelProto.FromString(model.SerializeToString())
    infos = {info.name: info for info in _infos(trial.graph)}
    ranks = {name: _rank(info) for name, info in infos.items()}
    ranks.update({tensor.name: len(tensor.dims) for tensor in trial.graph.initializer})
    guesses = []
    for at, node in enumerate(trial.graph.node):
        if node.op_type == "Loop" and not node.domain:
            for index, (first, last) in enumerate(zip(node.input[2:], node.output)):
                rank = ranks.get(first)
                if rank is not None and last in infos and _lacks_rank(infos[last]):
                    _set_rank(node.attribute[0].g.input[index + 2], rank)
                    guesses.append((at, index, last, rank))
    if not guesses:
        return False
    try:
        nodes = _infer(trial).graph.node
    except _ERRORS:
        return False
    if any(
        _rank(nodes[at].attribute[0].g.output[i + 1]) != r for at, i, _, r in guesses
    ):
        return False
    for _, _, name, rank in guesses:
        _set_rank(infos[name], rank)
    model.CopyFrom(trial)
    return True


def _infos(graph: onnx.GraphProto) -> list[onnx.ValueInfoProto]:
    return list(itertools.chain(graph.input, graph.value_info, graph.output))


def _rank(info: onnx.ValueInfoProto) -> int | None:
    tensor = info.type.tensor_type
    return len(tensor.shape.dim) if tensor.HasField("shape") else None


def _set_rank(info: onnx.ValueInfoProto, rank: int) -> None:
    info.type.CopyFrom(type_proto(dtype_of_type(info.type), [None] * rank))


def _ask_onnxruntime(model: onnx.ModelProto) -> None:
    for info, output in zip(model.graph.output, foreign.ask_onnxruntime(model)):
        if _lacks_rank(info):
            # It reports an unknown rank as it does a scalar.
            info.type.CopyFrom(
                type_proto(dtype_name(output.type) or ANY, output.shape or None)
            )
