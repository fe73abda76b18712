"""Follows sizes through the ops that compute with them, from Shape to Reshape.

ONNX's `data_prop` does this only in a pass over a whole model, and keeps no result. Here
it is done node by node, so that a value's shape can be read while the model is built.
"""

import contextlib
import math
import operator
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from ....runtime.toolkit import dtype_family, fits
from ..graph.constants import Constant
from ..graph.ir import Node
from ..schema import registry
from ..schema.dtypes import Shape, Size
from ..schema.protos import array_of
from . import infos
from .infos import ValueInfo, are_numbers

_Items = Sequence[Any] | None
_Rule = Callable[..., _Items]
"""Gives the items of a node's output, from the node and what is known of its inputs."""


def _product(sizes: Sequence[Size]) -> Size:
    factor = math.prod(size for size in sizes if isinstance(size, int))
    others = [size for size in sizes if not isinstance(size, int)]
    if not others or not factor:
        return factor
    return others[0] if len(others) == 1 and factor == 1 else None


def _items(info: ValueInfo) -> _Items:
    """A value's items, with None for each unknown one. None if their number is unknown."""
    if info.items is not None or info.shape is None or len(info.shape) > 1:
        return info.items
    count = _product(info.shape)
    if isinstance(count, int) and count <= infos.MOST_ITEMS["int"]:
        return [None] * count
    return None


def _shape(node: Node, data: ValueInfo) -> _Items:
    return data.shape and data.shape[node.attr("start") : node.attr("end")]


def _gather(node: Node, data: ValueInfo, indices: ValueInfo) -> _Items:
    if data.items is None or indices.numbers is None:
        return None
    with contextlib.suppress(IndexError):
        return [data.items[index] for index in indices.numbers]
    return None


def _slice(node: Node, data: ValueInfo, *bounds: ValueInfo | None) -> _Items:
    numbers = [(1,) if bound is None else bound.numbers for bound in bounds]
    if data.items is None or not numbers or not all(numbers):
        return None
    start, end, _, stride = [*(each[0] for each in numbers if each), 1, 1][:4]
    return data.items[max(start, -len(data.items)) : end : stride]


def _concat(node: Node, *parts: ValueInfo) -> _Items:
    lists = list(map(_items, parts))
    return None if None in lists else [item for part in lists for item in part or ()]


def _cast(node: Node, data: ValueInfo) -> _Items:
    return data.items if dtype_family(data.dtype) == "int" else None


def _same(node: Node, data: ValueInfo, *others: ValueInfo | None) -> _Items:
    return data.items


def _constant(node: Node) -> _Items:
    if (tensor := node.attr("value")) is not None and len(tensor.dims) < 2:
        with contextlib.suppress(TypeError, ValueError):
            array = array_of(tensor)
            return infos.of_constant(Constant(array, array.dtype.name)).items
    number = node.attr("value_int", node.attr("value_float"))
    numbers: _Items = node.attr("value_ints", node.attr("value_floats"))
    return numbers if number is None else [number]


def _arithmetic(function: Callable[[int, int], int | None]) -> _Rule:
    def rule(node: Node, first: ValueInfo, second: ValueInfo) -> _Items:
        a, b = first.items, second.items
        is_int = dtype_family(first.dtype) == "int"
        if a is None or b is None or not is_int or node.attr("fmod"):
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
    "Neg": lambda node, data: _arithmetic(operator.mul)(
        node, data, ValueInfo(items=(-1,))
    ),
    "Shape": _shape,
    "Size": lambda node, data: None if data.shape is None else [_product(data.shape)],
    "Slice": _slice,
    "Sub": _arithmetic(operator.sub),
    **dict.fromkeys(("Identity", "Reshape", "Squeeze", "Unsqueeze"), _same),
}


def _reshaped(
    node: Node, data: ValueInfo, target: ValueInfo | None = None
) -> Shape | None:
    """The shape that a Reshape gives. Raises ValueError if the input does not fit it."""
    wanted = target and _items(target)
    if wanted is None:
        return None
    sizes, old = list(wanted), data.shape
    if [size for size in sizes if isinstance(size, int) and size < 0] not in ([], [-1]):
        raise ValueError(f"Reshape takes one -1 and no other negative size: {sizes}")
    for at, size in enumerate(sizes):
        if size == 0 and not node.attr("allowzero"):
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
    """Divides one product of sizes by another. Equal symbols cancel out."""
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


def _range(
    node: Node, start: ValueInfo, end: ValueInfo, step: ValueInfo
) -> Shape | None:
    is_plain = start.items == (0,) and step.items == (1,)
    is_symbol = end.items is not None and isinstance(end.items[0], str)
    return end.items if is_plain and is_symbol else None


_SHAPES: dict[str, Callable[..., Shape | None]] = {
    "Range": _range,
    "Reshape": _reshaped,
}


def has_rule(node: Node) -> bool:
    """Whether `refined` knows more of this node's op than ONNX's inference does."""
    op = registry.key_of(node.spec)
    return op in _ITEMS or op in _SHAPES


def refined(
    node: Node, inputs: Sequence[ValueInfo | None], found: ValueInfo
) -> ValueInfo:
    """Adds sizes and items to what ONNX has `found` for the output of a valid node."""
    op, (dtype, shape, _) = node.spec.name, found
    if op in _SHAPES:
        shape = infos.merged(shape, _SHAPES[op](node, *inputs))
    items = _ITEMS[op](node, *inputs) if op in _ITEMS else None
    is_kept = (
        items is not None
        and shape in ((), (len(items),))
        and len(items) <= infos.MOST_ITEMS.get(dtype_family(dtype) or "", -1)
        and any(item is not None for item in items)
        and (dtype in ("int32", "int64") or are_numbers(items))
        and fits(items, dtype)
    )
    return ValueInfo(dtype, shape, tuple(items or ()) if is_kept else None)
