"""Dtypes, tensors and attrs as ONNX's messages."""

from __future__ import annotations

import copy
import numbers
import operator
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, SupportsIndex

import numpy as np
import onnx
from google.protobuf.message import Message
from numpy.typing import NDArray
from onnx import AttributeProto, TensorProto, TypeProto, helper, numpy_helper

from ...runtime import AttrSpec
from ...runtime.toolkit import ANY, DTypeLike, dtype_name, fits
from ..arrays import to_array

Shape = Sequence[SupportsIndex | str | None] | None
Size = int | str | None

DTYPES = {
    number: name
    for spelling, number in TensorProto.DataType.items()
    if (name := dtype_name(spelling))
}
NUMBERS = {name: number for number, name in DTYPES.items()}

ATTRIBUTE_TYPES = {
    "string": "STRING",
    "int": "INT",
    "float": "FLOAT",
    "tensor": "TENSOR",
    "func": "GRAPH",
    "sparse_tensor": "SPARSE_TENSOR",
    "type_proto": "TYPE_PROTO",
}
"""The attr kinds that ONNX has. It stores the others as ints."""
DECLARED_TYPES = {
    getattr(AttributeProto, stored + plural): f"list({kind})" if plural else kind
    for kind, stored in ATTRIBUTE_TYPES.items()
    for plural in ("", "S")
}
"""By ONNX's number, each attr type as a definition spells it."""


_PLAIN_ATTRIBUTES = {
    number
    for number, kind in DECLARED_TYPES.items()
    if re.search("int|float|string", kind)
}


def with_messages(attributes: Iterable[AttributeProto]) -> list[AttributeProto]:
    """Those that hold tensors, types or graphs."""
    return [each for each in attributes if each.type not in _PLAIN_ATTRIBUTES]


def number_of(dtype: str) -> int:
    if dtype not in NUMBERS:
        raise TypeError(f"ONNX has no dtype {dtype}")
    return NUMBERS[dtype]


def by_number(value: Any) -> Any:
    """The dtype that ONNX knows by this number; anything else as it is."""
    is_number = isinstance(value, numbers.Integral) and not isinstance(value, bool)
    return DTYPES.get(int(value), value) if is_number else value


def checked_dtype(dtype: DTypeLike | int) -> str:
    name = dtype_name(by_number(dtype))
    if name is None:
        raise ValueError(f"{dtype!r} is not a dtype")
    return name


def stated_type(dtype: DTypeLike | int | TypeProto, shape: Shape) -> TypeProto:
    if isinstance(dtype, TypeProto):
        if shape is not None:
            raise TypeError("a TypeProto has its own shape, so give no other")
        return copy.deepcopy(dtype)
    return type_proto(checked_dtype(dtype), shape)


def element_of(dtype: str) -> str:
    """The dtype of a sequence's items; any other as it is."""
    return dtype[4:-1] if dtype.startswith("seq(") else dtype


def _size(size: SupportsIndex | str | None) -> Size:
    if size is None or isinstance(size, str):
        return size
    if not hasattr(size, "__index__") or operator.index(size) < -1:
        raise ValueError(f"a size must be a count, a symbol or None, not {size!r}")
    return None if size == -1 else operator.index(size)


def type_proto(dtype: str, shape: Shape = None) -> TypeProto:
    """`shape` is that of the tensors, however deep they lie."""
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
    return (
        TypeProto()
        if dtype == ANY
        else helper.make_tensor_type_proto(number_of(dtype), sizes)
    )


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
        name = DTYPES.get(proto.tensor_type.elem_type, ANY)
    return dtype_name(name) or ANY


def shape_of_type(proto: TypeProto) -> tuple[Size, ...] | None:
    """That of the tensors, however deep they lie."""
    kind = proto.WhichOneof("value")
    if kind in ("sequence_type", "optional_type"):
        return shape_of_type(getattr(proto, kind).elem_type)
    if kind == "map_type":
        return shape_of_type(proto.map_type.value_type)
    is_sparse = kind == "sparse_tensor_type"
    tensor = proto.sparse_tensor_type if is_sparse else proto.tensor_type
    if not tensor.HasField("shape"):
        return None
    return tuple(
        [
            (
                d.dim_value
                if d.HasField("dim_value") and d.dim_value >= 0
                else d.dim_param or None
            )
            for d in tensor.shape.dim
        ]
    )


def messages_in(messages: Iterable[Message]) -> Iterator[Message]:
    """These messages, and all that are nested in them."""
    for message in messages:
        yield message
        if not isinstance(message, TensorProto):  # listing its fields copies its data
            for field, value in message.ListFields():
                if field.message_type:
                    is_one = isinstance(value, Message)
                    yield from messages_in([value] if is_one else value)


def dtypes_in(messages: Iterable[Message]) -> Iterator[str]:
    """The dtypes of all the tensors and types in these messages."""
    for each in messages_in(messages):
        if isinstance(each, TensorProto):
            yield DTYPES.get(each.data_type, ANY)
        elif isinstance(each, onnx.SparseTensorProto):
            yield f"sparse_tensor({DTYPES.get(each.values.data_type)})"
        elif isinstance(each, TypeProto):
            yield dtype_of_type(each)


def refuse_external_data(messages: Iterable[Message]) -> None:
    """A tensor names its file but not the folder, so the file cannot be found."""
    for each in messages_in(messages):
        if isinstance(each, TensorProto) and each.data_location == each.EXTERNAL:
            raise ValueError(
                f"the data of {each.name!r} is in a file that was not read; load the "
                "model with onnx.load(path), or use numpy_helper.to_array(tensor, folder)"
            )


def array_of(tensor: TensorProto) -> NDArray[Any]:
    refuse_external_data([tensor])
    if tensor.data_type == TensorProto.STRING:  # `to_array` would insist on UTF-8
        return np.array(list(tensor.string_data), object).reshape(tensor.dims)
    return numpy_helper.to_array(tensor)


def tensor_proto(value: Any, dtype: str = ANY) -> TensorProto:
    if isinstance(value, TensorProto):
        if dtype in (ANY, DTYPES.get(value.data_type)):
            return TensorProto.FromString(value.SerializeToString())
        value = array_of(value)
    return numpy_helper.from_array(to_array(value, dtype))


def _item(value: Any, kind: str) -> Any:
    if kind == "type":
        return number_of(value)
    if kind == "float" and not fits(value, "float32"):
        raise ValueError("ONNX stores floats in 32 bits")
    if kind == "tensor":
        return tensor_proto(value)
    if kind == "type_proto" and isinstance(value, str):
        return type_proto(dtype_name(value) or value)
    return int(value) if kind == "bool" else value


def attribute(attr: AttrSpec, value: Any) -> AttributeProto:
    """Typed by its declaration, since an empty list or a whole float would mislead."""
    kind, is_list = attr.kind, attr.is_list
    if kind == "shape" and not is_list and value is not None:
        kind, is_list, value = (
            "int",
            True,
            [-1 if size is None else size for size in value],
        )
    stored = getattr(
        onnx.AttributeProto, ATTRIBUTE_TYPES.get(kind, "INT") + "S" * is_list
    )
    value = [_item(item, kind) for item in value] if is_list else _item(value, kind)
    return helper.make_attribute(attr.name, value, attr_type=stored)
