"""Makes tensors of Python values, or refuses to if that would change them."""

from __future__ import annotations

import functools
from typing import Any

from ..protocol.backend import Backend
from ..protocol.node import Node, map_tensors
from ..specs.dtypes import ANY, can_hold
from ..specs.ops import ArgSpec, OpSpec
from .attrs import must_be
from .python_values import choose, guess
from .ranges import fits

_UNCHANGEABLE = (bool, int, float, complex, str, bytes)


def _exactly(value: Any, dtype: str, backend: Backend) -> Any:
    try:
        tensor = backend.convert(value, dtype)
    except Exception as error:
        if isinstance(error, TypeError) or fits(value, dtype):
            raise
        raise ValueError("a value does not fit") from None
    # An engine that keeps the value, or gives it a type of its own, has no such limits.
    if (
        tensor is not value
        and not fits(value, dtype)
        and backend.dtype_of(tensor) == dtype
    ):
        raise ValueError("a value does not fit")
    return tensor


def loses_writes(value: Any, tensor: Any) -> bool:
    """Whether the owner of `value` would miss what an op writes to `tensor`."""
    return tensor is not value and not isinstance(value, _UNCHANGEABLE)


def convert_input(
    spec: OpSpec, arg: ArgSpec, value: Any, dtype: str, backend: Backend
) -> Any:
    try:
        tensor = _exactly(value, dtype, backend)
    except (TypeError, ValueError, OverflowError) as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        wanted = "a tensor" if dtype == ANY else f"{dtype} data"
        raise kind(f"{must_be(spec, arg.param, wanted, value)}: {error}") from None
    if arg.ref and dtype != "resource" and loses_writes(value, tensor):
        wanted = "one of the backend's own tensors, since the op writes to it"
        cure = "in a Graph, it must be an input or an op's result"
        raise TypeError(f"{must_be(spec, arg.param, wanted, value)}; {cure}")
    return tensor


def convert_feed(value: Any, dtype: str, engine: Backend | None, subject: str) -> Any:
    """For a value that a recording is run with."""
    if engine is None or dtype in (ANY, engine.dtype_of(value)):
        return value
    problem = f"{subject} must be {dtype} data"
    if not can_hold(dtype, guess(value).dtype):
        raise TypeError(problem)
    try:
        return _exactly(value, dtype, engine)
    except (TypeError, ValueError, OverflowError) as error:
        raise TypeError(f"{problem}: {error}") from None


def convert_scalars(node: Node, backend: Backend) -> None:
    """Makes tensors of the numbers that `scalars` let through, for an engine that must."""
    if not node.spec.has_scalars:
        return
    inputs: list[Any] = []
    for arg, entry in zip(node.spec.inputs, node.inputs):
        convert = functools.partial(_as_tensor, node, arg, backend)
        inputs += map_tensors(convert, [arg], [entry])
    node.inputs = tuple(inputs)


def _as_tensor(node: Node, arg: ArgSpec, backend: Backend, value: Any) -> Any:
    if type(value) not in arg.scalars:
        return value
    spec, own = node.spec, guess(value)
    dtype = own.dtype if arg.type == ANY or arg.is_mixed else arg.type
    if arg.type in spec.type_attrs and not arg.is_mixed:
        dtype = node.attrs.setdefault(arg.type, choose(own, spec.attr[arg.type]))
    if not can_hold(dtype, own.dtype):
        raise TypeError(must_be(spec, arg.param, f"{dtype} data", value))
    return convert_input(spec, arg, value, dtype, backend)
