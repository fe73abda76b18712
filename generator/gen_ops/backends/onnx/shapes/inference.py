"""Infers the outputs of one node, with ONNX or, for contrib ops, with onnxruntime."""

import contextlib
import copy
import importlib
from collections.abc import Callable, Sequence

import onnx
from onnx import checker, shape_inference

from ....runtime.toolkit import ANY, dtype_name
from ..graph.ir import Node, Value
from ..graph.serializing import Serializer
from ..schema import registry
from ..schema.dtypes import dtype_of_type, lacks_rank, shape_of_type, type_proto
from . import infos, sizes
from .infos import ValueInfo

ERRORS = (shape_inference.InferenceError, checker.ValidationError)
# These are no mistakes: the model may be for a later onnxruntime, or for custom kernels.
_UNKNOWN_HERE = ("No Op registered", "not a registered", "Unrecognized attribute")

InfoOf = Callable[[Value], ValueInfo]


def outputs_of(node: Node, info_of: InfoOf) -> list[ValueInfo]:
    """What is known of each output of a node. Raises ValueError if the node is invalid."""
    found = [ValueInfo()] * len(node.outputs)
    if not registry.is_known(node.spec):
        return found
    # Some ops refuse an optional output, or onnxruntime has no kernel with it.
    if node.optional:
        with contextlib.suppress(ValueError):
            found = _infer_node(node, node.outputs, info_of)
    required = [value for value in node.outputs if value not in node.optional]
    if required and found[0].shape is None:
        found = _infer_node(node, required, info_of)
    if sizes.has_rule(node):
        inputs = [None if value is None else info_of(value) for value in node.inputs]
        found[0] = sizes.refined(node, inputs, found[0])
    return found


def _infer_node(
    node: Node, wanted: Sequence[Value], info_of: InfoOf
) -> list[ValueInfo]:
    serializer = Serializer({})
    model = serializer.write_node(node, wanted)
    read = serializer.used.difference(wanted)
    outer = {v.name: info_of(v) for v in read if v.graph not in serializer.nodes}
    has_symbols = False
    for name, info in outer.items():
        if _is_symbolic_shape(info) and not sizes.has_rule(node):
            # ONNX learns of the symbols in a vector only from a Shape node.
            infos.add_input(model.graph, f"{name}/of", ValueInfo("float32", info.items))
            shape = onnx.helper.make_node("Shape", [f"{name}/of"], [name])
            model.graph.node.insert(0, shape)
            has_symbols = True
        else:
            infos.add_input(model.graph, name, info)
    try:
        if registry.key_of(node.spec) == "Loop":
            carried = [info_of(value) for value in node.inputs[2:] if value is not None]
            types = [each.type for each in _infer_loop(model, carried).graph.output]
        elif registry.is_standard(node.spec):
            types = [each.type for each in infer(model, has_symbols).graph.output]
        else:
            types = infer_with_onnxruntime(model)
    except ERRORS as error:
        raise ValueError(str(error).strip()) from None
    # Inference makes up symbols, and would make up the same ones for the next node.
    symbols = {s for i in outer.values() for s in (*(i.shape or ()), *(i.items or ()))}
    found = dict(zip(wanted, map(infos.of_type, types)))
    return [
        infos.keep_symbols(found.get(v, ValueInfo()), symbols) for v in node.outputs
    ]


def _is_symbolic_shape(info: ValueInfo) -> bool:
    """Whether a value is a vector of sizes, some of which are not numbers."""
    if info.items is None or info.numbers is not None or not info.shape:
        return False
    counts = [item for item in info.items if isinstance(item, int)]
    return info.dtype == "int64" and min(counts, default=0) >= 0


def infer(model: onnx.ModelProto, data_prop: bool = False) -> onnx.ModelProto:
    """A copy of the model, with the types that ONNX finds."""
    return shape_inference.infer_shapes(
        model, check_type=True, strict_mode=True, data_prop=data_prop
    )


def _infer_loop(
    model: onnx.ModelProto, carried: Sequence[ValueInfo]
) -> onnx.ModelProto:
    """Infers a model of one Loop, and keeps the ranks of the carried values if it can.

    ONNX drops those ranks. They hold if the body, when given them, returns the same ones.
    """
    ranks = {at: len(c.shape) for at, c in enumerate(carried) if c.shape is not None}
    trial = copy.deepcopy(model)
    with contextlib.suppress(*ERRORS, IndexError):
        for at, rank in ranks.items():
            _set_rank(trial.graph.node[-1].attribute[0].g.input[at + 2].type, rank)
        trial = infer(trial)
        results = trial.graph.node[-1].attribute[0].g.output[1:]
        shapes = {at: shape_of_type(results[at].type) for at in ranks}
        if ranks == {at: len(s) for at, s in shapes.items() if s is not None}:
            for at, rank in ranks.items():
                _set_rank(trial.graph.output[at].type, rank)
            return trial
    return infer(model)


def _set_rank(proto: onnx.TypeProto, rank: int) -> None:
    if lacks_rank(proto):
        proto.CopyFrom(type_proto(dtype_of_type(proto), [None] * rank))


def infer_with_onnxruntime(model: onnx.ModelProto) -> list[onnx.TypeProto]:
    """The types of the outputs, or an empty list if the model cannot be loaded here."""
    try:
        ort = importlib.import_module("onnxruntime")
        options = ort.SessionOptions()
        options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.add_session_config_entry("session.disable_prepacking", "1")
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        data = model.SerializeToString()
        session = ort.InferenceSession(data, options, ["CPUExecutionProvider"])
        outputs = session.get_outputs()
    except Exception as error:  # noqa: BLE001 - its errors share no other base
        text = str(error)
        marks = ("InferenceError", "Type Error", "INVALID_GRAPH")
        if any(m in text for m in marks) and not any(m in text for m in _UNKNOWN_HERE):
            raise shape_inference.InferenceError(text) from None
        return []  # it may only lack a kernel that another device has
    # onnxruntime gives the shape [] both for a scalar and for an unknown rank.
    return [type_proto(dtype_name(o.type) or ANY, o.shape or None) for o in outputs]
