"""Asks ONNX, and for its own ops onnxruntime, what one node gives."""

from __future__ import annotations

import contextlib
import copy
from collections.abc import Callable, Sequence

import onnx
from onnx import checker, shape_inference

from . import facts, foreign, schemas, sizes
from .export import Export
from .facts import Fact
from .protos import dtype_of_type, shape_of_type, type_proto
from .structure import Step, Value

ERRORS = (shape_inference.InferenceError, checker.ValidationError)


def outputs_of(step: Step, fact_of: Callable[[Value], Fact]) -> list[Fact]:
    """Raises ValueError if the node cannot be right."""
    if not schemas.is_known(step.spec):
        return [Fact()] * len(step.outputs)
    found: list[Fact] = []
    # Some ops refuse an optional output, or onnxruntime has no kernel with it.
    if step.optional:
        with contextlib.suppress(ValueError):
            found = _ask(step, step.outputs, fact_of)
    if not found or found[0].shape is None:
        required = [value for value in step.outputs if value not in set(step.optional)]
        found = (
            _ask(step, required, fact_of) if required else [Fact()] * len(step.outputs)
        )
    if _is_followed(step):
        inputs = [None if value is None else fact_of(value) for value in step.inputs]
        found[0] = sizes.refined(step, inputs, found[0])
    return found


def _is_followed(step: Step) -> bool:
    return step.spec.name in sizes.FOLLOWED and not schemas.domain_of(step.spec)


def _ask(
    step: Step, wanted: Sequence[Value], fact_of: Callable[[Value], Fact]
) -> list[Fact]:
    model, outer = Export({}, fact_of).alone(step, wanted)
    known = {value.name: fact_of(value) for value in outer}
    has_sizes = False
    for name, fact in known.items():
        if _is_shape(fact) and not _is_followed(step):
            _supply_shape(model.graph, name, fact)
            has_sizes = True
        else:
            facts.supply(model.graph, name, fact)
    try:
        if schemas.key_of(step.spec) == "Loop":
            carried = [fact_of(value) for value in step.inputs[2:] if value is not None]
            types = [info.type for info in _infer_loop(model, carried).graph.output]
        elif schemas.is_standard(step.spec):
            types = [info.type for info in infer(model, has_sizes).graph.output]
        else:
            types = foreign.ask_onnxruntime(model)
    except ERRORS as error:
        raise ValueError(str(error).strip()) from None
    # Inference makes up symbols, and would make up the same ones for the next node.
    symbols = {
        size
        for fact in known.values()
        for size in (*(fact.shape or ()), *(fact.items or ()))
        if isinstance(size, str)
    }
    found = {
        v: facts.with_only(symbols, facts.of_type(t)) for v, t in zip(wanted, types)
    }
    return [found.get(value, Fact()) for value in step.outputs]


def _is_shape(fact: Fact) -> bool:
    """Whether it is a vector of sizes, of which only some are numbers."""
    if fact.items is None or fact.numbers is not None or not fact.shape:
        return False
    counts = [item for item in fact.items if isinstance(item, int)]
    return fact.dtype == "int64" and min(counts, default=0) >= 0


def _supply_shape(graph: onnx.GraphProto, name: str, fact: Fact) -> None:
    """`data_prop` learns of symbols in a vector only from a Shape node."""
    facts.supply(graph, f"{name}/of", Fact("float32", fact.items))
    graph.node.insert(0, onnx.helper.make_node("Shape", [f"{name}/of"], [name]))


def lacks_rank(info: onnx.ValueInfoProto) -> bool:
    kind = info.type.WhichOneof("value")
    return kind is None or (
        kind == "tensor_type" and not info.type.tensor_type.HasField("shape")
    )


def infer(model: onnx.ModelProto, data_prop: bool = False) -> onnx.ModelProto:
    """A copy with the types that ONNX finds."""
    return shape_inference.infer_shapes(
        model, check_type=True, strict_mode=True, data_prop=data_prop
    )


def _infer_loop(model: onnx.ModelProto, carried: Sequence[Fact]) -> onnx.ModelProto:
    """Infers a model of one Loop, with the ranks that ONNX drops from what it carries.

    The body is tried on the initial values' ranks, which hold if it returns the same.
    """
    ranks = {at: len(f.shape) for at, f in enumerate(carried) if f.shape is not None}
    trial = copy.deepcopy(model)
    with contextlib.suppress(*ERRORS, IndexError):
        for at, rank in ranks.items():
            _set_rank(trial.graph.node[-1].attribute[0].g.input[at + 2], rank)
        trial = infer(trial)
        results = trial.graph.node[-1].attribute[0].g.output[1:]
        shapes = {at: shape_of_type(results[at].type) for at in ranks}
        if ranks == {at: len(s) for at, s in shapes.items() if s is not None}:
            for at, rank in ranks.items():
                _set_rank(trial.graph.output[at], rank)
            return trial
    return infer(model)


def _set_rank(info: onnx.ValueInfoProto, rank: int) -> None:
    if lacks_rank(info):
        info.type.CopyFrom(type_proto(dtype_of_type(info.type), [None] * rank))
