"""NumPy's indexing on values: `x[0, 1:, None, ..., -1]`, and one array of indices."""

from __future__ import annotations

import operator
import reprlib
from types import EllipsisType
from typing import TYPE_CHECKING, Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...runtime.toolkit import dtype_family, suggested_dtype
from .nodes import add
from .operators import refuse_stacking
from .protos import Size

if TYPE_CHECKING:
    from .structure import Value

_Item: TypeAlias = (
    "SupportsIndex | slice | EllipsisType | Value | NDArray[Any] | list[Any] | range | None"
)
_Shape: TypeAlias = tuple[Size, ...] | None

# Beyond either end of any axis, with room to add a size.
_FAR = 2**62


class Indexing:
    """The part of `Value` that takes an index."""

    __slots__ = ()

    # Python would otherwise iterate by index, and never end if a size is unknown.
    __iter__ = None

    def __getitem__(self: Any, index: _Item | tuple[_Item, ...]) -> Value:
        if "(" in self.dtype:
            raise TypeError(
                f"{self.name!r} is a {self.dtype}, and only a tensor takes an index; "
                "use an op such as SequenceAt"
            )
        with self._body.draft.active():
            given = index if isinstance(index, tuple) else (index,)
            items = [_checked(item, self) for item in given]
            _check_together(items, self.shape)
            return _indexed(self, items)


def _checked(item: Any, owner: Value) -> Any:
    """None, an ellipsis, an int, a slice with an int step, or a value of ints."""
    if item is None or item is ...:
        return item
    if isinstance(item, slice):
        if isinstance(item.step, Indexing):
            raise TypeError("the step of a slice must be an int; use the Slice op")
        step = 1 if item.step is None else _clamped(item.step)
        if not step:
            raise ValueError("the step of a slice cannot be zero")
        return slice(_bound(item.start), _bound(item.stop), step)
    dtype = suggested_dtype(item)
    if dtype == "bool":
        raise IndexError("a mask is not an index; use the Compress or Where op")
    if dtype_family(dtype) == "int" or (isinstance(item, list) and not item):
        if isinstance(item, Indexing):
            return (
                item if dtype in ("int32", "int64") else add("Cast", item, to="int64")
            )
        if isinstance(item, SupportsIndex) and not getattr(item, "ndim", 0):
            return _clamped(item)
        refuse_stacking(item)
        return owner._body.draft.backend.convert(item, "int64")
    if isinstance(item, SupportsIndex) and not hasattr(item, "dtype"):
        return _clamped(item)
    raise IndexError(
        "an index is made of ints, slices, None, `...` and at most one tensor of ints, "
        f"not {reprlib.repr(item)}"
    )


def _clamped(number: SupportsIndex) -> int:
    return max(-_FAR, min(operator.index(number), _FAR))


def _bound(bound: Any) -> Any:
    if not isinstance(bound, Indexing):
        return None if bound is None else _clamped(bound)
    value: Any = bound
    if dtype_family(value.dtype) != "int" or value.shape not in ((), (1,), None):
        raise TypeError(f"the bound of a slice must be one int, and {value!r} is not")
    return value if value.dtype == "int64" else add("Cast", value, to="int64")


def _is_scalar(item: Any) -> bool:
    return isinstance(item, int) or (_is_value(item) and item.shape == ())


def _is_value(item: Any) -> bool:
    return isinstance(item, Indexing)


def _is_array(item: Any) -> bool:
    return _is_value(item) and not _is_scalar(item)


def _check_together(items: list[Any], shape: _Shape) -> None:
    if sum(item is ... for item in items) > 1:
        raise IndexError("an index can have only one `...`")
    count = sum(item is not None and item is not ... for item in items)
    if shape is not None and count > len(shape):
        raise IndexError(f"{count} indices are too many for the shape {shape}")
    arrays = [at for at, item in enumerate(items) if _is_array(item)]
    if len(arrays) > 1:
        raise IndexError(
            "an index can have only one tensor that is not known to be a scalar; "
            "use the GatherND op"
        )
    picks = [at for at, i in enumerate(items) if isinstance(i, int) or _is_value(i)]
    if arrays and arrays[0] > 0 and picks[-1] - picks[0] >= len(picks):
        raise IndexError(
            "NumPy would move the tensor's axes to the front, as it is apart from the "
            "ints of this index; index in two steps"
        )


def _axis(items: list[Any], at: int) -> int:
    """After an ellipsis, axes count from the end, so that the rank need not be known."""
    return at - len(items) if any(item is ... for item in items[:at]) else at


def _indexed(value: Value, items: list[Any]) -> Value:
    """Slices, then scalars, then new axes, and last the tensor, whose rank may be unknown."""
    taken, shape = [item for item in items if item is not None], value.shape
    by_axis = {_axis(taken, at): i for at, i in enumerate(taken) if i is not ...}
    for axis, item in by_axis.items():
        _check_range(item, None if shape is None else shape[axis])
    result = _sliced(value, {a: i for a, i in by_axis.items() if type(i) is slice})
    # From the inside outwards, so that the other axes keep their numbers.
    for axis in sorted(by_axis, key=abs, reverse=True):
        if _is_scalar(by_axis[axis]):
            result = _gathered(result, by_axis[axis], axis)
    rest = [item for item in items if not _is_scalar(item)]
    if new_axes := [_axis(rest, at) for at, item in enumerate(rest) if item is None]:
        result = add("Unsqueeze", result, new_axes)
    for at, item in enumerate(rest):
        if _is_array(item):
            result = _gathered(result, item, _axis(rest, at))
    return result


def _check_range(item: Any, size: Size) -> None:
    if _is_value(item) and item._constant is not None:
        item = item._constant.array()
    if isinstance(size, int) and isinstance(item, (int, np.ndarray)):
        wrong = np.extract((item < -size) | (item >= size), item)
        if wrong.size:
            raise IndexError(f"index {wrong[0]} is outside an axis of size {size}")


def _gathered(value: Value, indices: Any, axis: int) -> Value:
    indices = np.int64(indices) if isinstance(indices, int) else indices
    return add("Gather", value, indices, **({"axis": axis} if axis else {}))


def _sliced(value: Value, slices: dict[int, slice]) -> Value:
    """ONNX clamps the bounds of a backward slice unlike NumPy, so none may need that."""
    first: dict[int, slice] = {}
    second: dict[int, slice] = {}
    for axis, part in slices.items():
        size = None if value.shape is None else value.shape[axis]
        is_fixed = not _is_value(part.start) and not _is_value(part.stop)
        if part.step > 0:
            first[axis] = part
        elif is_fixed and isinstance(size, int):
            start, stop, step = part.indices(size)
            is_empty = start <= stop
            backward = slice(start, None if stop < 0 else stop, step)
            first[axis] = slice(0, 0, 1) if is_empty else backward
        else:
            first[axis] = slice(_after(part.stop), _after(part.start), 1)
            second[axis] = slice(None, None, part.step)
    return _slice_op(_slice_op(value, first), second)


def _after(bound: Any) -> Any:
    """The bound of a forward slice that lies just after this position."""
    if _is_value(bound):
        is_last = add("Equal", bound, -1) | (bound >= _FAR)
        return add("Where", is_last, _FAR, bound + 1)
    return None if bound is None else _FAR if bound == -1 else bound + 1


def _slice_op(value: Value, slices: dict[int, slice]) -> Value:
    rows = [
        (
            (0 if part.step > 0 else -1) if part.start is None else part.start,
            (_FAR if part.step > 0 else -_FAR) if part.stop is None else part.stop,
            axis,
            part.step,
        )
        for axis, part in slices.items()
        if part.start is not None or part.stop is not None or part.step != 1
    ]
    if not rows:
        return value
    convert = value._body.draft.backend.convert
    return add("Slice", value, *(convert(column, "int64") for column in zip(*rows)))
