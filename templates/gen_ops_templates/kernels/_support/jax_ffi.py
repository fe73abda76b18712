"""One call of an op's XLA handler. `cpp/gen_ops/adapters/jax.cc` says what it expects."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from .shapes import Checker, TensorType
from .specs import DTYPES, Op, Tensor

_PACKAGE = __name__.rsplit(".", 2)[0]


class Padding(NamedTuple):
    """Says that an input has only `size` true items along `axis`."""

    axis: int
    size: Any


class _Checker(Checker):
    def chosen_size(self, at_most: Any) -> Any:
        return at_most


def target_of(op: Op) -> str:
    return f"{_PACKAGE}/{op.key}"


def padding_of(op: Op, output: int, results: Sequence[Any]) -> Padding | None:
    """`results` are all that the op's handler returned."""
    found = op.chosen_axis(op.outputs[output], results[len(op.refs) + output].ndim)
    return (
        None
        if found is None
        else Padding(found[1], results[len(op.results) + found[0]])
    )


def call_handler(
    op: Op,
    inputs: Sequence[Any],
    attrs: Sequence[Any],
    paddings: Mapping[int, Padding] | None = None,
    likes: Sequence[Any] = (),
) -> list[Any]:
    """Returns the op's results, and then the chosen sizes.

    `paddings` are by input. `likes` have the outputs' shapes, which those may hide.
    """
    paddings = paddings or {}
    is_narrow = jax.dtypes.canonicalize_dtype(np.int64) != np.int64
    types = [
        None if x is None else _type_of(op, spec, x, is_narrow, paddings.get(index))
        for index, (spec, x) in enumerate(zip(op.inputs, inputs))
    ]
    outputs = _Checker(op, types, attrs).outputs()
    for index, like in enumerate(likes):
        if like is not None and None in (outputs[index].shape or ()):
            outputs[index] = outputs[index]._replace(shape=like.shape)
    results = [
        *(TensorType(inputs[i].dtype.name, inputs[i].shape) for i in op.refs),
        *outputs,
        *[TensorType("int64", ())] * len(op.chosen_sizes),
    ]
    present = [index for index, x in enumerate(inputs) if x is not None]
    arrays = [
        *(inputs[index] for index in present),
        *(p.size for p in paddings.values()),
    ]

    named = {f"attr_{a.name}": _encoded(a.kind, v) for a, v in zip(op.attrs, attrs)}
    if absent := [index for index, x in enumerate(inputs) if x is None]:
        named["absent"] = _encoded("ints", absent)
    if paddings:
        named["trim"] = _encoded("ints", [(i, p.axis) for i, p in paddings.items()])
    if is_narrow:
        named["narrow"] = _encoded("bool", True)
    handler = jax.ffi.ffi_call(
        target_of(op),
        [_result(op, each) for each in results],
        vmap_method="sequential",
        input_output_aliases={present.index(i): at for at, i in enumerate(op.refs)},
    )
    return varying_alike(handler(*arrays, **named), arrays)


def varying_alike(arrays: Sequence[Any], others: Sequence[Any]) -> list[Any]:
    """Within `shard_map`, marks `arrays` as differing between devices wherever `others` do.

    JAX does this for its own ops, and sums a shared input's gradient only if it is done.
    """
    lax: Any = jax.lax
    # JAX has renamed this function, and the attribute below.
    mark = partial(lax.pcast, to="varying") if hasattr(lax, "pcast") else lax.pvary

    def axes_of(x: Any) -> set[Any]:
        kind: Any = jax.typeof(x)
        has_new_name = hasattr(kind, "manual_axis_type")
        return set(kind.manual_axis_type.varying if has_new_name else kind.vma)

    axes = set[Any]().union(*(axes_of(x) for x in others if x is not None))
    return [
        (
            mark(x, tuple(lacking))
            if x is not None and (lacking := axes - axes_of(x))
            else x
        )
        for x in arrays
    ]


def sharded_like(array: Any, other: Any) -> Any:
    """On a mesh with explicit axes, a gradient must be sharded as its input is."""
    sharding = jax.typeof(other).sharding
    return jax.device_put(array, sharding) if any(sharding.spec) else array


def _type_of(
    op: Op, spec: Tensor, x: Any, is_narrow: bool, padding: Padding | None
) -> TensorType:
    dtype, allowed = x.dtype.name, op.types.get(spec.dtype, (spec.dtype,))
    if is_narrow and dtype not in allowed:
        if dtype == "int32" and "int64" in allowed:
            dtype = "int64"  # the handler widens it
        elif (
            wide := {"float32": "float64", "complex64": "complex128"}.get(dtype)
        ) in allowed:
            raise TypeError(
                f"{op.name}: {spec.name} must be {wide}; turn on jax_enable_x64"
            )
    shape = list(x.shape)
    if padding:
        shape[padding.axis] = None
    return TensorType(dtype, tuple(shape))


def _result(op: Op, result: TensorType) -> jax.ShapeDtypeStruct:
    shape, dtype = result.shape or (), jax.dtypes.canonicalize_dtype(
        jnp.dtype(result.dtype)
    )
    if result.dtype not in (dtype.name, "int64"):
        raise TypeError(
            f"{op.name}: a result is {result.dtype}; turn on jax_enable_x64"
        )
    if None in shape:
        raise NotImplementedError(f"{op.name}: JAX cannot know the shape of a result")
    # XLA would abort the process. Sizes of zero are left out, since strides must fit too.
    sizes = (size for size in shape if isinstance(size, int) and size)
    if math.prod(sizes) * jnp.dtype(result.dtype).itemsize >= 2**63:
        message = f"{op.name}: a tensor of the shape {list(shape)} would be too large"
        raise ValueError(message)
    return jax.ShapeDtypeStruct(shape, dtype)  # type: ignore[no-untyped-call]


def _encoded(kind: str, value: Any) -> Any:
    """JAX tells arrays apart by their bits, but takes the scalar -0.0 for 0.0."""
    if kind == "string":
        return value
    if kind == "type":
        value = DTYPES.index(value)
    return np.array(value, np.float64 if "float" in kind else np.int64).reshape(-1)
