"""NumPy's indexing on values: `x[0, 1:, None, ..., -1]`, and one array of indices."""

import operator
import reprlib
from collections.abc import Iterable
from types import EllipsisType
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ....runtime.toolkit import dtype_family, suggested_dtype
from ..schema.dtypes import Shape, Size
from .handle import Handle, as_operand, builder_of, holds_values, unwrap
from .nodes import add

Item: TypeAlias = (
    "SupportsIndex | slice | EllipsisType | Handle | NDArray[Any] | list[Any] | range | None"
)

# Beyond either end of any axis, with room to add a size.
_FAR = 2**62


def take(value: Handle, index: Iterable[Item]) -> Handle:
    if "(" in value.dtype:
        raise TypeError(
            f"{value.name!r} is a {value.dtype}, and only a tensor takes an index; "
            "use an op such as SequenceAt"
        )
    with builder_of(value).active():
        items = [_checked(item, value) for item in index]
        _check_together(items, value.shape)
        return _indexed(value, items)


def _checked(item: Any, owner: Handle) -> Any:
    """Returns an item as None, `...`, an int, a slice with an int step, or a value."""
    if item is None or item is ...:
        return item
    if isinstance(item, slice):
        if isinstance(item.step, Handle):
            raise TypeError("the step of a slice must be an int; use the Slice op")
        step = 1 if item.step is None else _clamped(item.step)
        if not step:
            raise ValueError("the step of a slice cannot be zero")
        return slice(_bound(item.start), _bound(item.stop), step)
    dtype = suggested_dtype(item)
    if dtype == "bool":
        raise IndexError("a mask is not an index; use the Compress or Where op")
    if dtype_family(dtype) == "int" or (isinstance(item, list) and not item):
        if isinstance(item, Handle):
            is_usable = dtype in ("int32", "int64")
            return item if is_usable else add("Cast", item, to="int64")
        if isinstance(item, SupportsIndex) and not getattr(item, "ndim", 0):
            return _clamped(item)
        return as_operand(item, "int64", owner)
    if isinstance(item, SupportsIndex) and not hasattr(item, "dtype"):
        return _clamped(item)
    raise IndexError(
        "an index is made of ints, slices, None, `...` and at most one tensor of ints, "
        f"not {reprlib.repr(item)}"
    )


def _clamped(number: SupportsIndex) -> int:
    return max(-_FAR, min(operator.index(number), _FAR))


def _bound(bound: Any) -> Any:
    if not isinstance(bound, Handle):
        return None if bound is None else _clamped(bound)
    if dtype_family(bound.dtype) != "int" or bound.shape not in ((), (1,), None):
        raise TypeError(f"the bound of a slice must be one int, and {bound!r} is not")
    return bound if bound.dtype == "int64" else add("Cast", bound, to="int64")


def _is_scalar(item: Any) -> bool:
    return isinstance(item, int) or (isinstance(item, Handle) and item.shape == ())


def _is_array(item: Any) -> bool:
    return isinstance(item, Handle) and not _is_scalar(item)


def _check_together(items: list[Any], shape: Shape | None) -> None:
    if len([item for item in items if item is ...]) > 1:
        raise IndexError("an index can have only one `...`")
    count = len([item for item in items if item is not None and item is not ...])
    if shape is not None and count > len(shape):
        raise IndexError(f"{count} indices are too many for the shape {shape}")
    arrays = [at for at, item in enumerate(items) if _is_array(item)]
    if len(arrays) > 1:
        raise IndexError(
            "an index can have only one tensor that is not known to be a scalar; "
            "use the GatherND op"
        )
    picks = [at for at, i in enumerate(items) if isinstance(i, (int, Handle))]
    if arrays and arrays[0] > 0 and picks[-1] - picks[0] >= len(picks):
        raise IndexError(
            "NumPy would move the tensor's axes to the front, as it is apart from the "
            "ints of this index; index in two steps"
        )


def _axis(items: list[Any], at: int) -> int:
    """The axis of an item. After `...` it counts from the end, so no rank is needed."""
    return at - len(items) if any(item is ... for item in items[:at]) else at


def _indexed(value: Handle, items: list[Any]) -> Handle:
    """Applies slices, scalars and new axes, and last the tensor, as its rank may be unknown."""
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
    if isinstance(item, Handle) and (constant := unwrap(item).constant):
        item = constant.array()
    if isinstance(size, int) and isinstance(item, (int, np.ndarray)):
        wrong = np.extract((item < -size) | (item >= size), item)
        if wrong.size:
            raise IndexError(f"index {wrong[0]} is outside an axis of size {size}")


def _gathered(value: Handle, indices: Any, axis: int) -> Handle:
    if isinstance(indices, int):
        indices = as_operand(indices, "int64", value)
    return add("Gather", value, indices, **({"axis": axis} if axis else {}))


def _sliced(value: Handle, slices: dict[int, slice]) -> Handle:
    """Applies slices by axis.

    ONNX and NumPy clamp the bounds of a backward slice differently. So those bounds are
    clamped here if they can be. If not, the range is sliced forward and then reversed.
    """
    first: dict[int, slice] = {}
    second: dict[int, slice] = {}
    for axis, part in slices.items():
        size = None if value.shape is None else value.shape[axis]
        is_fixed = not holds_values([part.start, part.stop])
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
    if isinstance(bound, Handle):
        is_last = add("Or", add("Equal", bound, -1), add("GreaterOrEqual", bound, _FAR))
        return add("Where", is_last, _FAR, add("Add", bound, 1))
    return None if bound is None else _FAR if bound == -1 else bound + 1


def _slice_op(value: Handle, slices: dict[int, slice]) -> Handle:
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
    convert = builder_of(value).backend.convert
    return add("Slice", value, *(convert(column, "int64") for column in zip(*rows)))
