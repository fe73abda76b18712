"""The data of initializers, which stays in arrays until a model is written."""

import math
import mmap
import sys
import weakref
from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, numpy_helper

from ....runtime.toolkit import ANY, dtype_name, fits
from ...arrays import numpy_dtype, to_array
from ..schema.dtypes import number_of
from ..schema.protos import array_of

_LARGE_BYTES = 1024
# Inference must read vectors of ints, such as Split's sizes, so more of them stay inline.
_LARGE_BYTES_OF_SIZES = 65536
_ITEMS_AT_ONCE = 2**21
_PACKED_BITS = {"int2": 2, "int4": 4, "float4_": 4, "float6_": 6}


class Constant:
    """An array that nothing will change, and the dtype to store it in."""

    __slots__ = ("_source", "dtype", "is_large", "nbytes", "shape")

    def __init__(self, source: NDArray[Any], dtype: str) -> None:
        number_of(dtype)
        self._source = source
        self.dtype = dtype
        self.shape: tuple[int, ...] = source.shape
        self.nbytes = math.ceil(source.size * _bits(dtype) / 8)
        may_be_sizes = len(self.shape) == 1 and dtype in ("int32", "int64")
        least = _LARGE_BYTES_OF_SIZES if may_be_sizes else _LARGE_BYTES
        self.is_large = dtype != "string" and self.nbytes >= least
        """Whether it is left out while a model is checked, and saved beside it."""

    @property
    def identity(self) -> Hashable:
        """Equal for constants that show the same memory in the same way."""
        return _view_of(self._source), self.dtype

    def array(self) -> NDArray[Any]:
        return self._stored(self._source)

    def chunks(self) -> Iterator[bytes]:
        """Its bytes as ONNX lays them out, a few megabytes at a time."""
        for piece in _pieces(self._source):
            yield numpy_helper.from_array(self._stored(piece)).raw_data

    def describe(self, tensor: TensorProto) -> None:
        """Sets the dtype and shape of `tensor`."""
        tensor.data_type = number_of(self.dtype)
        tensor.dims.extend(self.shape)

    def write(self, tensor: TensorProto, name: str) -> None:
        if self.is_large:
            self.describe(tensor)
            tensor.raw_data = b"".join(self.chunks())
        else:
            tensor.CopyFrom(numpy_helper.from_array(self.array()))
        tensor.name = name

    def _stored(self, array: NDArray[Any]) -> NDArray[Any]:
        return array.astype(numpy_dtype(self.dtype), order="C", copy=False)


def _bits(dtype: str) -> int:
    for mark, bits in _PACKED_BITS.items():
        if mark in dtype:
            return bits
    return numpy_dtype(dtype).itemsize * 8


def _view_of(array: NDArray[Any]) -> Hashable:
    address = array.__array_interface__["data"][0]
    return address, array.shape, array.strides, array.dtype


def _pieces(array: NDArray[Any]) -> Iterator[NDArray[Any]]:
    """Cuts an array into pieces, in row-major order."""
    if array.size <= _ITEMS_AT_ONCE:
        yield array
        return
    # Narrow dtypes are packed four items at a time, so no piece may split such a group.
    rows = _ITEMS_AT_ONCE // (array.size // len(array)) // 4 * 4
    whole: Any = array
    if not rows:
        whole = array.reshape(-1) if array.flags.c_contiguous else array.flat
    step = rows or _ITEMS_AT_ONCE
    for start in range(0, len(whole), step):
        yield whole[start : start + step]


def _from_torch(data: Any) -> Any:
    """Returns a PyTorch tensor as an array, and any other data unchanged."""
    torch = sys.modules.get("torch")
    if torch is None or not isinstance(data, torch.Tensor):
        return data
    dtype = dtype_name(str(data.dtype).removeprefix("torch."))
    if dtype is None or data.is_quantized or data.is_meta:
        raise TypeError(f"a tensor of {data.dtype} on {data.device} has no plain data")
    tensor = data.detach().cpu().to_dense()
    if dtype.startswith(("bfloat", "float8")):  # `Tensor.numpy` refuses these
        bits = torch.int16 if dtype == "bfloat16" else torch.uint8
        return tensor.resolve_neg().view(bits).numpy().view(numpy_dtype(dtype))
    return tensor.numpy(force=True)


class ConstantPool:
    """Makes constants. A large array that is given twice, unchanged, is copied once."""

    def __init__(self) -> None:
        self._copies: dict[Hashable, tuple[weakref.ref[Any], NDArray[Any]]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return ConstantPool, ()  # its keys are addresses, which a copy cannot use

    def make(self, data: Any, dtype: str = ANY) -> Constant:
        if isinstance(data, Constant):
            return data
        if isinstance(data, TensorProto):
            data = array_of(data)
        array = _from_torch(data)
        is_numbers = isinstance(array, np.ndarray) and array.dtype.kind not in "OSUT"
        if is_numbers and dtype != "string":
            return _checked(self._snapshot(np.asarray(array), data), dtype)
        return _checked(to_array(array, dtype), ANY)

    def _snapshot(self, array: NDArray[Any], given: Any) -> NDArray[Any]:
        """An array that later writes cannot reach. `given` is what the user passed."""
        if _is_immutable(array):
            return array.view()  # so that a later change of `array.shape` is not seen
        if array.nbytes < _LARGE_BYTES:
            return array.copy()
        # A broadcast axis repeats one item, so only that one is copied.
        items = array[tuple(slice(None if step else 1) for step in array.strides)]
        owner, copy = self._copies.get(_view_of(items), (None, items))
        # Once its owner is gone, the address may be that of another array.
        if owner is None or owner() is None or not _same_bytes(items, copy):
            while isinstance(getattr(given, "base", None), np.ndarray):
                given = given.base
            copy = items.copy()
            self._copies[_view_of(items)] = weakref.ref(given), copy
        return np.broadcast_to(copy, array.shape)


def _is_immutable(array: NDArray[Any]) -> bool:
    """Whether an array's memory is a bytes object or a read-only memory map."""
    # The array's own flag is no proof, as another view of its memory may be writable.
    owner: Any = array
    while isinstance(owner, memoryview) or hasattr(owner, "base"):
        owner = owner.obj if isinstance(owner, memoryview) else owner.base
    return isinstance(owner, (bytes, mmap.mmap)) and memoryview(owner).readonly


def _same_bytes(first: NDArray[Any], second: NDArray[Any]) -> bool:
    pairs = zip(_pieces(first), _pieces(second))
    return all(a.tobytes() == b.tobytes() for a, b in pairs)


def _checked(array: NDArray[Any], dtype: str) -> Constant:
    own = dtype_name(array.dtype)
    if own is None:
        raise TypeError(f"ONNX has no dtype {array.dtype}")
    if dtype not in (ANY, own) and not all(fits(p, dtype) for p in _pieces(array)):
        raise ValueError("a value does not fit")
    return Constant(array, own if dtype == ANY else dtype)
