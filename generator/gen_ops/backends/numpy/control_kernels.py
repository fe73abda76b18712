"""Kernels for the bundled `control_ops`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ..arrays import to_array
from .bundled import Array, kernel
from .engine import backend


def _results(
    function: Callable[..., Any], inputs: list[Array], dtypes: Sequence[str]
) -> list[Array]:
    result = function(*inputs)
    results = list(result) if isinstance(result, (list, tuple)) else [result]
    found = [backend.dtype_of(value) or dtype for value, dtype in zip(results, dtypes)]
    if len(results) != len(dtypes) or found != list(dtypes):
        name = getattr(function, "__name__", "the function")
        raise TypeError(f"{name} must return tensors of dtypes {list(dtypes)}")
    return [to_array(value, dtype) for value, dtype in zip(results, dtypes)]


@kernel("If")
def if_(
    cond: Array,
    inputs: list[Array],
    *,
    then_branch: Callable[..., Any],
    else_branch: Callable[..., Any],
    Tout: Sequence[str],
    output_shapes: object = (),  # a hint for shape inference
) -> Any:
    # To TensorFlow, a tensor that is no scalar is true unless it is empty.
    is_true = cond.size if cond.ndim else cond.item()
    return _results(then_branch if is_true else else_branch, inputs, Tout)


@kernel("While")
def while_(
    state: list[Array],
    *,
    cond: Callable[..., Any],
    body: Callable[..., Any],
    T: Sequence[str],
    output_shapes: object = (),  # a hint for shape inference
    parallel_iterations: int = 10,  # a limit, which one at a time keeps
) -> Any:
    while _results(cond, state, ["bool"])[0].item():
        state = _results(body, state, T)
    return state
