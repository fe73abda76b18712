"""Converts dtypes and shapes to and from ONNX's numbers and TypeProtos."""

import copy
import numbers
import operator
from collections.abc import Sequence
from typing import Any, SupportsIndex

from onnx import TensorProto, TypeProto, helper

from ....runtime.toolkit import ANY, DTypeLike, dtype_name

ShapeLike = Sequence[SupportsIndex | str | None] | None
Size = int | str | None
Shape = tuple[Size, ...]

DTYPES = {
    number: name
    for spelling, number in TensorProto.DataType.items()
    if (name := dtype_name(spelling))
}
NUMBERS = {name: number for number, name in DTYPES.items()}


def number_of(dtype: str) -> int:
    if dtype not in NUMBERS:
        raise TypeError(f"ONNX has no dtype {dtype}")
    return NUMBERS[dtype]


def by_number(value: Any) -> Any:
    """Returns the dtype that has this number in ONNX, and any other value unchanged."""
    is_number = isinstance(value, numbers.Integral) and not isinstance(value, bool)
    return DTYPES.get(int(value), value) if is_number else value


def checked_dtype(dtype: DTypeLike | int) -> str:
    name = dtype_name(by_number(dtype))
    if name is None:
        raise ValueError(f"{dtype!r} is not a dtype, such as 'float32'")
    return name


def checked_type(dtype: DTypeLike | int | TypeProto, shape: ShapeLike) -> TypeProto:
    """A new TypeProto for the dtype and shape that a user gave."""
    if not isinstance(dtype, TypeProto):
        return type_proto(checked_dtype(dtype), shape)
    if shape is not None:
        raise TypeError("a TypeProto has its own shape, so give no other")
    return copy.deepcopy(dtype)


def element_of(dtype: str) -> str:
    """Returns the dtype of a sequence's items, and any other dtype unchanged."""
    return dtype[4:-1] if dtype.startswith("seq(") else dtype


def _size(size: SupportsIndex | str | None) -> Size:
    if size is None or isinstance(size, str):
        return size
    if not hasattr(size, "__index__") or operator.index(size) < -1:
        raise ValueError(f"a size must be a count, a symbol or None, not {size!r}")
    return None if size == -1 else operator.index(size)


def type_proto(dtype: str, shape: ShapeLike = None) -> TypeProto:
    """The TypeProto of a dtype. For a container, `shape` is that of the tensors in it."""
    if dtype == ANY:
        return TypeProto()
    container, _, inside = dtype.removesuffix(")").partition("(")
    if container == "seq":
        return helper.make_sequence_type_proto(type_proto(inside, shape))
    if container == "optional":
        return helper.make_optional_type_proto(type_proto(inside, shape))
    if container == "map":
        key, _, value = inside.partition(", ")
        return helper.make_map_type_proto(number_of(key), type_proto(value, shape))
    sizes = None if shape is None else [_size(size) for size in shape]
    if container == "sparse_tensor":
        return helper.make_sparse_tensor_type_proto(number_of(inside), sizes)
    return helper.make_tensor_type_proto(number_of(dtype), sizes)


def dtype_of_type(proto: TypeProto) -> str:
    kind = proto.WhichOneof("value")
    if kind == "sequence_type":
        name = f"seq({dtype_of_type(proto.sequence_type.elem_type)})"
    elif kind == "optional_type":
        name = f"optional({dtype_of_type(proto.optional_type.elem_type)})"
    elif kind == "map_type":
        key = DTYPES.get(proto.map_type.key_type)
        name = f"map({key}, {dtype_of_type(proto.map_type.value_type)})"
    elif kind == "sparse_tensor_type":
        name = f"sparse_tensor({DTYPES.get(proto.sparse_tensor_type.elem_type)})"
    else:
        return DTYPES.get(proto.tensor_type.elem_type, ANY)
    return dtype_name(name) or ANY


def shape_of_type(proto: TypeProto) -> Shape | None:
    """The shape of a tensor, or of the tensors in a container."""
    kind = proto.WhichOneof("value")
    if kind in ("sequence_type", "optional_type"):
        return shape_of_type(getattr(proto, kind).elem_type)
    if kind == "map_type":
        return shape_of_type(proto.map_type.value_type)
    tensor = getattr(proto, kind or "tensor_type")
    if kind == "opaque_type" or not tensor.HasField("shape"):
        return None
    sizes = []
    for dim in tensor.shape.dim:
        is_count = dim.HasField("dim_value") and dim.dim_value >= 0
        sizes.append(dim.dim_value if is_count else dim.dim_param or None)
    return tuple(sizes)


def lacks_rank(proto: TypeProto) -> bool:
    """Whether a type is unknown, or is that of a tensor of unknown rank."""
    is_tensor = proto.WhichOneof("value") in (None, "tensor_type")
    return is_tensor and not proto.tensor_type.HasField("shape")
