"""Repeats an eager call like one that has passed every check, without checking again."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import tensorflow as tf  # type: ignore[import-untyped, unused-ignore]

from ...runtime.node import Node
from ...runtime.python_values import guess
from ...runtime.spec import OpSpec
from .attrs import eager_form
from .internals import EagerTensor, dtype_number

NARROW_INTEGERS = frozenset(("int8", "int16", "uint8", "uint16", "uint32", "uint64"))
"""Dtypes that some Python ints of one kind fit and others do not."""


class Shortcut(NamedTuple):
    attrs: tuple[tuple[str, Callable[[Any], Any] | None], ...]
    """The attrs that callers set, each with its conversion."""
    fixed: tuple[Any, ...]
    """Names and values of the attrs that only the engine knows of."""
    constants: tuple[tuple[int, int], ...]
    """The inputs that are Python values, each with its dtype's number."""


def signature(spec: OpSpec, inputs: Sequence[Any]) -> tuple[Any, ...]:
    """All that the checks look at in the inputs."""
    key: list[Any] = [spec]
    for value in inputs:
        kind = type(value)
        if kind is EagerTensor:
            key.append(dtype_number(value))
        elif (
            (kind is list or kind is tuple) and value and type(value[0]) is EagerTensor
        ):
            key.append(
                tuple([type(v) is EagerTensor and dtype_number(v) for v in value])
            )
        else:
            key.append((kind, guess(value)))
    return tuple(key)


def shortcut_for(node: Node, engine_defaults: tuple[Any, ...]) -> Shortcut | None:
    """None if calls like this one need more than TensorFlow's fast path does."""
    spec = node.spec
    attrs = [attr for attr in spec.attrs if attr.name not in spec.inferred]
    if any(attr.optional or attr.kind in ("func", "tensor") for attr in attrs):
        return None
    constants = []
    for index, (arg, given, used) in enumerate(
        zip(spec.inputs, node._given, node.inputs)
    ):
        if arg.is_list:
            if not given or any(type(item) is not EagerTensor for item in given):
                return None
        elif given is not used or not isinstance(given, (EagerTensor, tf.Variable)):
            if (
                arg.type == "resource"
                or guess(given).firm
                or guess(given).dtype == "any"
            ):
                return None
            if used.dtype.name in NARROW_INTEGERS:
                return None
            constants.append((index, dtype_number(used)))
    forms = tuple((attr.name, eager_form(attr.type)) for attr in attrs)
    return Shortcut(forms, engine_defaults, tuple(constants))
