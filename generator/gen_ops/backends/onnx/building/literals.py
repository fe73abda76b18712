"""The dtypes that Python numbers take where an op implies one and no schema says so."""

from collections.abc import Callable, Mapping
from typing import Any

import onnx

from ....runtime import Node as Call
from ....runtime import OpSpec
from ....runtime.toolkit import ANY, dtype_family, suggested_dtype
from ..schema import protos, registry
from ..schema.dtypes import DTYPES, element_of

# The other inputs' dtypes and the attrs' values, by engine name.
_Known = Mapping[str, Any]
_Rule = Callable[[_Known], str | None]


def _like(*sources: str, otherwise: str | None = None) -> _Rule:
    return lambda known: next((known[s] for s in sources if s in known), otherwise)


def _float_like(source: str) -> _Rule:
    return lambda known: (
        known[source] if dtype_family(known.get(source, "")) == "float" else "float32"
    )


def _as_precise_as(source: str) -> _Rule:
    """Follows `source` only if it is float64, as a narrower dtype would lose digits."""
    return lambda known: "float64" if known.get(source) == "float64" else None


def _element(known: _Known) -> str | None:
    return element_of(known.get("input_sequence", "")) or None


def _keys(known: _Known) -> str | None:
    if "keys_int64s" in known:
        return "int64"
    return "float32" if "keys_floats" in known else None


# ONNX allows any mix, but onnxruntime has kernels for these alone.
_ONE_HOT = [
    dict(zip(("indices", "depth", "values"), row))
    for row in (
        ("int64", "int64", "int64"),
        ("int64", "int64", "float32"),
        ("int64", "int64", "string"),
        ("int64", "int32", "float32"),
        ("int64", "float32", "int32"),
        ("int64", "float32", "float32"),
        ("int32", "int32", "float32"),
        ("int32", "float32", "float32"),
        ("float32", "float32", "float32"),
        ("float32", "int64", "int64"),
        ("float32", "int64", "string"),
    )
]


def _one_hot(name: str) -> _Rule:
    def rule(known: _Known) -> str | None:
        rows = (r for r in _ONE_HOT if all(known.get(k, r[k]) == r[k] for k in r))
        return next((row[name] for row in rows), None)

    return rule


_QUANTIZE = {
    "x": _float_like("y_scale"),
    "y_scale": _float_like("x"),
    "y_zero_point": _like("output_dtype", otherwise="uint8"),
}
_INPUTS: dict[str, dict[str, _Rule]] = {
    "Attention": {"V": _like("Q"), "attn_mask": _like("Q")},
    "BatchNormalization": dict.fromkeys(
        ("scale", "B", "input_mean", "input_var"), _as_precise_as("X")
    ),
    "Cast": {"input": _as_precise_as("to")},
    "CastLike": {"input": _as_precise_as("target_type")},
    "DequantizeLinear": {"x_scale": _like("output_dtype")},
    "Dropout": {"ratio": _as_precise_as("data")},
    "GridSample": {"X": _as_precise_as("grid"), "grid": _as_precise_as("X")},
    "OneHot": {name: _one_hot(name) for name in _ONE_HOT[0]},
    "Pad": {"axes": _like(otherwise="int64")},  # ONNX's inference needs int64
    "Pow": {"X": _like("Y"), "Y": _as_precise_as("X")},
    "QLinearConv": {"y_zero_point": _like("x")},
    "QLinearMatMul": {"y_zero_point": _like("a")},
    "QuantizeLinear": _QUANTIZE,
    "RMSNormalization": {"X": _like("scale"), "scale": _like("X")},
    "SequenceInsert": {"tensor": _element},
    "SimplifiedLayerNormalization": {"X": _like("scale"), "scale": _like("X")},
    "ai.onnx.ml::LabelEncoder": {"X": _keys},
    "com.microsoft::QGemm": {"y_zero_point": _like("A")},
    "com.microsoft::QLinearConcat": dict.fromkeys(
        ("Y_zero_point", "inputs"), _like("inputs")
    ),
    "com.microsoft::QLinearConv": {"y_zero_point": _like("x")},
    "com.microsoft::QuantizeLinear": _QUANTIZE,
}


def is_literal(value: Any) -> bool:
    """Whether a value has no dtype of its own."""
    return (
        not hasattr(value, "dtype")
        and not isinstance(value, onnx.TensorProto)
        and (not isinstance(value, (list, tuple)) or not value or is_literal(value[0]))
    )


def input_dtype(spec: OpSpec, name: str, known: _Known) -> str | None:
    rule = _INPUTS.get(registry.key_of(spec), {}).get(name)
    return rule(known) if rule else None


def attr_tensor(call: Call, name: str, value: Any) -> onnx.TensorProto:
    """A tensor attr, in the dtype and rank that its op reads."""
    dtype = _attr_dtype(call, name, value) if is_literal(value) else None
    tensor = protos.tensor_proto(value, dtype or ANY)
    key = registry.key_of(call.spec)
    if not tensor.dims and (key == "ConstantOfShape" or key.startswith("ai.onnx.ml::")):
        tensor.dims.append(1)
    return tensor


def _attr_dtype(call: Call, name: str, value: Any) -> str | None:
    if call.spec.domain != "ai.onnx.ml":
        return None
    data: str = call.inputs[0].dtype
    if name == "nodes_modes":
        return "uint8"
    if call.op == "TreeEnsemble" or name == "keys_tensor":
        return data
    if name.endswith("_as_tensor"):
        return "float64" if data == "float64" else "float32"
    if name == "default_tensor":
        if "values_floats" in call.attrs:
            return "float32"
        value = call.attrs.get("values_tensor", value)
        if not is_literal(value):
            return DTYPES[protos.tensor_proto(value).data_type]
    # LabelEncoder has no kernel for int32.
    return "int64" if suggested_dtype(value) == "int32" else suggested_dtype(value)
