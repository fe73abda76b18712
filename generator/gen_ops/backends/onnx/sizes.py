"""Follows sizes through the ops that compute with them, from Shape to Reshape.

ONNX's `data_prop` does so only within one pass over a whole model, and forgets it all
afterwards. A value's shape is wanted node by node.
"""

from __future__ import annotations

import contextlib
import math
import operator
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from onnx import numpy_helper

from ...runtime.toolkit import dtype_family, fits
from . import facts
from .constants import Constant
from .facts import Fact, Sizes, are_numbers
from .protos import Size
from .structure import Step

_Items = Sequence[Any] | None
_Rule = Callable[..., _Items]
"""Takes the step and its inputs' facts."""


def _product(sizes: Sequence[Size]) -> Size:
    factor = math.prod(size for size in sizes if isinstance(size, int))
    others = [size for size in sizes if not isinstance(size, int)]
    if not others or not factor:
        return factor
    return others[0] if len(others) == 1 and factor == 1 else None


def _items(fact: Fact) -> _Items:
    """With a None for each unknown item, if at least their number is known."""
    if fact.items is not None or fact.shape is None or len(fact.shape) > 1:
        return fact.items
    count = _product(fact.shape)
    if isinstance(count, int) and count <= facts.MOST_ITEMS["int"]:
        return [None] * count
    return None


def _shape(step: Step, data: Fact) -> _Items:
    return data.shape and data.shape[step.attr("start") : step.attr("end")]


def _gather(step: Step, data: Fact, indices: Fact) -> _Items:
    if data.items is None or indices.numbers is None:
        return None
    with contextlib.suppress(IndexError):
        return [data.items[index] for index in indices.numbers]
    return None


def _slice(step: Step, data: Fact, *bounds: Fact | None) -> _Items:
    numbers = [(1,) if bound is None else bound.numbers for bound in bounds]
    if data.items is None or not numbers or not all(numbers):
        return None
    start, end, _, stride = [*(each[0] for each in numbers if each), 1, 1][:4]
    return data.items[max(start, -len(data.items)) : end : stride]


def _concat(step: Step, *parts: Fact) -> _Items:
    lists = list(map(_items, parts))
    return None if None in lists else [item for part in lists for item in part or ()]


def _cast(step: Step, data: Fact) -> _Items:
    return data.items if dtype_family(data.dtype) == "int" else None


def _same(step: Step, data: Fact, *others: Fact | None) -> _Items:
    return data.items


def _constant(step: Step) -> _Items:
    if (tensor := step.attr("value")) is not None and len(tensor.dims) < 2:
        with contextlib.suppress(TypeError, ValueError, OSError):
            array = numpy_helper.to_array(tensor)
            return facts.of_constant(Constant(array, array.dtype.name)).items
    number = step.attr("value_int", step.attr("value_float"))
    return (
        step.attr("value_ints", step.attr("value_floats"))
        if number is None
        else [number]
    )


def _arithmetic(function: Callable[[int, int], int | None]) -> _Rule:
    def rule(step: Step, first: Fact, second: Fact) -> _Items:
        a, b = first.items, second.items
        if a is None or b is None or dtype_family(first.dtype) != "int":
            return None
        if step.attr("fmod"):
            return None
        pairs = zip(a * len(b) if len(a) == 1 else a, b * len(a) if len(b) == 1 else b)
        return [function(*pair) if are_numbers(pair) else None for pair in pairs]

    return rule


def _truncated(a: int, b: int) -> int | None:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1) if b else None


_ITEMS: dict[str, _Rule] = {
    "Add": _arithmetic(operator.add),
    "Cast": _cast,
    "Concat": _concat,
    "Constant": _constant,
    "Div": _arithmetic(_truncated),
    "Gather": _gather,
    "Mod": _arithmetic(lambda a, b: a % b if b else None),
    "Mul": _arithmetic(operator.mul),
    "Neg": lambda step, data: _arithmetic(operator.mul)(step, data, Fact(items=(-1,))),
    "Shape": _shape,
    "Size": lambda step, data: None if data.shape is None else [_product(data.shape)],
    "Slice": _slice,
    "Sub": _arithmetic(operator.sub),
    **dict.fromkeys(("Identity", "Reshape", "Squeeze", "Unsqueeze"), _same),
}


def _reshaped(step: Step, data: Fact, target: Fact | None = None) -> Sizes | None:
    """Raises ValueError if the number of items would change."""
    wanted = target and _items(target)
    if wanted is None:
        return None
    sizes, old = list(wanted), data.shape
    if [size for size in sizes if isinstance(size, int) and size < 0] not in ([], [-1]):
        raise ValueError(f"Reshape takes one -1 and no other negative size: {sizes}")
    for at, size in enumerate(sizes):
        if size == 0 and not step.attr("allowzero"):
            sizes[at] = old[at] if old and at < len(old) else None
    rest = _quotient(old, [size for size in sizes if size != -1])
    if old is not None and are_numbers((*old, *sizes)):
        is_same = rest is not None if -1 in sizes else _product(old) == _product(sizes)
        if not is_same and 0 not in sizes:
            raise ValueError(
                f"Reshape cannot turn the shape {old} into {tuple(wanted)}"
            )
    return tuple([rest if size == -1 else size for size in sizes])


def _quotient(whole: Sequence[Size] | None, part: Sequence[Size]) -> Size:
    """Equal symbols cancel out."""
    if whole is None or None in whole or None in part:
        return None
    above, below = Counter(whole), Counter(part)
    above, below = above - below, below - above
    divisor = _product(list(below.elements()))
    if not isinstance(divisor, int) or not divisor or 0 in part:
        return None
    symbols = [size for size in above.elements() if isinstance(size, str)]
    factor = math.prod(size for size in above.elements() if isinstance(size, int))
    return None if factor % divisor else _product([*symbols, factor // divisor])


def _counted(step: Step, start: Fact, limit: Fact, delta: Fact) -> Sizes | None:
    is_plain = start.items == (0,) and delta.items == (1,)
    is_symbol = limit.items is not None and isinstance(limit.items[0], str)
    return limit.items if is_plain and is_symbol else None


_SHAPES: dict[str, Callable[..., Sizes | None]] = {
    "Range": _counted,
    "Reshape": _reshaped,
}

FOLLOWED = frozenset({*_ITEMS, *_SHAPES})
"""The standard ops that `refined` knows more of than ONNX's inference of one node."""


def refined(step: Step, inputs: Sequence[Fact | None], found: Fact) -> Fact:
    """For the output of a valid node of a `FOLLOWED` op."""
    op, (dtype, shape, _) = step.spec.name, found
    if op in _SHAPES:
        shape = facts.merged(shape, _SHAPES[op](step, *inputs))
    items = _ITEMS[op](step, *inputs) if op in _ITEMS else None
    is_kept = (
        items is not None
        and shape in ((), (len(items),))
        and len(items) <= facts.MOST_ITEMS.get(dtype_family(dtype) or "", -1)
        and any(item is not None for item in items)
        and (dtype in ("int32", "int64") or are_numbers(items))
        and fits(items, dtype)
    )
    return Fact(dtype, shape, tuple(items or ()) if is_kept else None)
