"""Python values and arrays as tensors, unchanged but for rounding to a float dtype.

TensorFlow's own conversion wraps integers round, and drops fractions and imaginary parts.
"""

from __future__ import annotations

import math
import numbers
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import tensorflow as tf  # type: ignore[import-untyped, unused-ignore]
from numpy.typing import NDArray

from ...runtime import TensorValue
from ...runtime.toolkit import ANY, dtype_family, suggested_dtype
from . import internals
from .dtypes import dtype_named, dtype_number_of

_BOUNDS = {
    (bool, "bool"): 2,
    (int, "int32"): 2**31,
    (int, "int64"): 2**63,
    (int, "float32"): 2**31,
    (int, "float64"): 2**31,
    (float, "float32"): 3e38,
    (float, "float64"): math.inf,
}
"""The usual numbers, which TensorFlow converts rightly while they are below these."""
_PLAIN = frozenset((bool, int, float, complex, str, bytes))
_LISTS = (list, tuple, deque)
_COMPOSITES = (tf.RaggedTensor, tf.SparseTensor)
_ONLY_DENSE = (
    "ops take dense tensors. Pass its parts, such as `values`, or register a handler "
    "with tf.experimental.dispatch_for_api, which needs a package made with --dispatch"
)
_MARK = "_gen_ops_literal"


_DATA_CONVERSIONS = {
    function
    for kind in (list, range, np.ndarray, tf.TensorShape, tf.compat.v1.Dimension)
    for function in internals.conversions_for(kind)
}
"""TensorFlow's own conversions of plain data, which NumPy can stand in for."""


def _is_usual(number: float, bound: float) -> bool:
    # TensorFlow's cache of scalars takes -0.0 for 0.0.
    return -bound < number < bound and (number != 0 or math.copysign(1, number) > 0)


def number_converter(
    kind: type, dtype: str, is_inferred: bool, otherwise: Callable[[Any, str], Any]
) -> Callable[[Any, Any], Any]:
    """Converts values of one type in an eager context, and is quick for usual numbers.

    If TensorFlow would infer the same dtype, such a number is left for it to convert.
    """
    bound, number = _BOUNDS.get((kind, dtype)), dtype_number_of(dtype)

    def convert(value: Any, context: Any) -> Any:
        if bound and _is_usual(value, bound):
            return value if is_inferred else internals.constant(value, context, number)
        return otherwise(value, dtype)

    return convert


def to_tensor(value: Any, dtype: str) -> Any:
    bound = _BOUNDS.get((type(value), dtype))
    context = internals.eager_context()
    if bound and _is_usual(value, bound):
        if context:
            return internals.constant(value, context, dtype_number_of(dtype))
    elif tensors := list(_tensors_in(value)):
        return _from_tensors(value, dtype, tensors)
    else:
        value, dtype = _checked(value, dtype)
    tensor = tf.convert_to_tensor(value, None if dtype == ANY else dtype_named(dtype))
    if not context and tensor is not value:
        setattr(tensor, _MARK, True)
    return tensor


def to_tensor_proto(value: Any, dtype: str) -> Any:
    if tf.is_symbolic_tensor(value):
        raise TypeError("a graph's tensor has no value yet")
    value, dtype = _checked(value.numpy() if hasattr(value, "numpy") else value, dtype)
    return tf.make_tensor_proto(value, None if dtype == ANY else dtype_named(dtype))


def is_literal(tensor: Any) -> bool:
    """Whether it is a graph's constant that `to_tensor` made of a Python value."""
    return hasattr(tensor, _MARK) and tensor.op.type == "Const"


def to_handle(value: Any) -> Any:
    """A variable's handle, for a `resource` input. Anything else is left as it is."""
    if not hasattr(value, "handle"):
        return value
    # A Keras variable holds TensorFlow's.
    held = value if isinstance(value, tf.Variable) else getattr(value, "value", None)
    if isinstance(held, tf.Variable):
        internals.watch_variable(held)
    return value.handle


def _is_tensor(value: Any) -> bool:
    """Whether TensorFlow's own conversion must be used, since gradients may go through it."""
    return (
        hasattr(value, "__tf_tensor__")
        or tf.is_tensor(value)
        or not internals.conversions_for(type(value)) <= _DATA_CONVERSIONS
    )


def _tensors_in(value: Any) -> Iterator[Any]:
    if type(value) not in _PLAIN and _is_tensor(value):
        yield value
    elif isinstance(value, _LISTS) and not _PLAIN.issuperset(map(type, value)):
        for item in value:
            yield from _tensors_in(item)


def _from_tensors(value: Any, dtype: str, tensors: list[Any]) -> Any:
    """Converts with TensorFlow's ops, so that gradients reach the tensors in a list."""
    if isinstance(value, _COMPOSITES):
        raise ValueError(_ONLY_DENSE)  # noqa: TRY004 - as TensorFlow's own wrappers do
    if tensors[0] is value:
        return tf.convert_to_tensor(value, None if dtype == ANY else dtype_named(dtype))
    if dtype == ANY:
        first = tensors[0]
        typed = first if tf.is_tensor(first) else tf.convert_to_tensor(first)
        dtype = tf.as_dtype(typed.dtype).base_dtype.name
    if internals.eager_context():
        return _stacked(value, dtype)
    with internals.graph_of(tensors).as_default():
        return _stacked(value, dtype)


def _stacked(items: Any, dtype: str) -> Any:
    rows = [_cast(v, dtype) if _is_tensor(v) else to_tensor(v, dtype) for v in items]
    return tf.convert_to_tensor(rows, dtype_named(dtype))


def _cast(value: Any, dtype: str) -> Any:
    tensor = tf.convert_to_tensor(value)
    have, want = tensor.dtype.base_dtype, dtype_named(dtype)
    if have == want:
        return tensor
    if tf.string in (have, want) or (have.is_complex and not want.is_complex):
        raise TypeError(f"it holds a tensor of {have.name}")
    known = tf.get_static_value(tensor)
    if known is not None:
        _exact(np.asarray(known), dtype)
    result = tf.cast(tensor, want)
    if known is not None or np.can_cast(have.as_numpy_dtype, want.as_numpy_dtype):
        return result
    if want.is_floating or want.is_complex:
        return result
    # Only a run can tell whether the values fit.
    before, after = tf.cast(tensor, tf.float64), tf.cast(result, tf.float64)
    check = tf.debugging.assert_equal(before, after, f"a value does not fit {dtype}")
    with tf.control_dependencies([check]):
        return tf.identity(result)


def _checked(value: Any, dtype: str) -> tuple[Any, str]:
    """Numbers as an array of the dtype. TensorFlow is left to judge anything else."""
    if isinstance(value, TensorValue):
        own = value.dtype
        items, _ = _checked(list(value.values), own)
        value = np.asarray(items, object if own == "string" else None).reshape(
            value.shape
        )
        dtype = own if dtype == ANY else dtype
    elif dtype == ANY:
        dtype = suggested_dtype(value)
    if dtype_family(dtype) not in ("bool", "int", "float", "complex"):
        return value, dtype
    source = np.asarray(value)
    is_list = isinstance(value, (list, tuple, range))
    if is_list and source.dtype.kind == "f" and dtype_family(dtype) == "int":
        source = np.array(value, object)  # NumPy makes floats of [2**63, 1]
    if source.dtype.kind in "SUTMm" or (
        source.dtype.kind == "O"
        and not all(isinstance(v, (numbers.Number, np.bool_)) for v in source.flat)
    ):
        if isinstance(value, (np.ndarray, np.generic)):
            raise TypeError("it is not an array of numbers")
        return value, dtype
    return _exact(source, dtype), dtype


def _exact(source: NDArray[Any], dtype: str) -> NDArray[Any]:
    target: np.dtype[Any] = np.dtype(dtype_named(dtype).as_numpy_dtype)
    if source.dtype == target:
        return source
    # A quantized dtype is a record of one integer.
    if source.dtype.names and len(source.dtype.names) == 1:
        source = source[source.dtype.names[0]]
    family = dtype_family(dtype)
    if source.dtype.kind == "c" and family != "complex":
        if source.imag.any():
            raise TypeError("it holds complex numbers")
        source = source.real
    if source.dtype.kind in "OV" and family in ("float", "complex"):
        source = source.astype(complex if family == "complex" else float)
    with np.errstate(all="ignore"):
        array = source.astype(target[0] if target.names else target)
    if family in ("float", "complex"):
        finite = np.isfinite(array)
        fits = finite.all() or not (np.isfinite(source) & ~finite).any()
    else:
        # The types of under a byte are not NumPy's own, and compare in their own range.
        fits = (source == (array.astype(int) if array.itemsize == 1 else array)).all()
    if not fits:
        raise ValueError(f"a value does not fit {dtype}")
    return array.view(target)
