"""Direct calls: a call like one that has passed every check goes straight to TensorFlow.

Whatever is new, unusual or wrong takes the chain, before anything has run.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import tensorflow as tf  # type: ignore[import-untyped, unused-ignore]

from ...runtime import AttrSpec
from ...runtime.toolkit import ANY, Chain, suggested_dtype
from . import graphs
from .attrs import eager_attrs, eager_form, to_proto
from .internals import (
    EagerTensor,
    FastPathDeclined,
    KernelFailed,
    dtype_number,
    eager_context,
    no_tape,
    raise_public_error,
    run_fast,
)
from .registry import RegisteredOp

_MAX_REMEMBERED = 256
_ALWAYS = object()
"""In place of a default, for an attr that must be passed whatever its value."""

_Conversions = tuple[tuple[int, str], ...]
"""The position and dtype of each input that is not yet a tensor."""


def direct_call(chain: Chain, op: RegisteredOp) -> Callable[..., Any] | None:
    if (
        op.has_ref
        or not op.suits_fast_path
        or any(attr.optional or attr.name not in op.types for attr in chain.attrs)
    ):
        return None
    spec, op_name, count = chain.spec, op.op_def.name, len(chain.spec.inputs)
    has_lists = any(arg.is_list for arg in spec.inputs)
    pack = chain.pack if len(spec.outputs) > 1 else None
    add_node = graphs.node_adder(chain, op)
    brief, full = _Attrs(chain, op, spare=True), _Attrs(chain, op, spare=False)
    has_attrs = bool(full.given or full.constant)
    known: dict[object, _Conversions | None] = {}

    # One function, because a tiny op would feel each further call.
    def call(*arguments: Any) -> Any:
        context = eager_context()
        if context is None:
            return add_node(arguments)
        values, name = arguments[:count], arguments[-1]
        try:
            try:
                key = tuple(map(_describe if has_lists else dtype_number, values))
            except TypeError:
                key = tuple(map(_describe, values))
            conversions = known[key]
        except KeyError:
            conversions = _learn(known, key, chain, arguments)
        if conversions is None or (name is not None and type(name) is not str):
            return chain.run(*arguments)
        try:
            if has_attrs:
                # Gradient functions read every attr from the call.
                attrs = brief if no_tape() else full
                values += attrs.constant
                for position, attr, default, form in attrs.given:
                    if arguments[position] is not default:
                        values += (attr, form(arguments[position]))
            for index, dtype in conversions:
                tensor = chain.convert(index, values[index], dtype)
                values = (*values[:index], tensor, *values[index + 1 :])
        except (TypeError, ValueError):
            pass
        else:
            try:
                result = run_fast(context, op_name, name, *values)
                return result if pack is None else pack(result)
            except KernelFailed as error:
                raise_public_error(error, name)
            except FastPathDeclined:
                pass
        return chain.run(*arguments)

    return call


def _describe(value: Any) -> object:
    """All that the checks look at in an input, besides whether a Python number fits."""
    kind = type(value)
    if kind is EagerTensor:
        return dtype_number(value)
    if kind is list or kind is tuple:
        try:
            return (list, *map(dtype_number, value))
        except TypeError:
            return list, frozenset(map(_describe, value)), suggested_dtype(value)
    return kind, suggested_dtype(value)


def _learn(
    known: dict[object, _Conversions | None],
    key: object,
    chain: Chain,
    arguments: tuple[Any, ...],
) -> _Conversions | None:
    """What calls with such inputs need; None if that is the chain."""
    try:
        node = chain.check(*arguments)
    except (TypeError, ValueError):
        return None
    conversions: list[tuple[int, str]] | None = []
    for index, (arg, used) in enumerate(zip(chain.spec.inputs, node.inputs)):
        given = arguments[index]
        if arg.is_list:
            suits = bool(given) and all(type(item) is EagerTensor for item in given)
        elif given is used:
            suits = isinstance(given, (EagerTensor, tf.Variable))
        else:
            suits = suggested_dtype(given) != ANY
        if not suits:
            conversions = None
        elif conversions is not None and not arg.is_list and given is not used:
            conversions.append((index, used.dtype.name))
    found = None if conversions is None else tuple(conversions)
    if len(known) < _MAX_REMEMBERED:
        known[key] = found
    return found


class _Attrs:
    """How to pass an op's attrs. Defaults are slow to pass, so `spare` leaves them out."""

    __slots__ = ("constant", "given")

    def __init__(self, chain: Chain, op: RegisteredOp, spare: bool) -> None:
        unknown = {
            name: value
            for name, value in op.defaults.items()
            if name not in chain.spec.attr and name not in op.inferred
            if not (spare and op.fills_in(name))
        }
        self.constant = eager_attrs(unknown, op.types)
        """The attrs that only TensorFlow has, as names and values in turn."""
        self.given = tuple(
            (
                position,
                attr.name,
                attr.default if spare and _has_own_default(attr, op) else _ALWAYS,
                _checked_form(check, eager_form(attr.type)),
            )
            for position, (attr, check) in enumerate(
                zip(chain.attrs, chain.check_attrs), len(chain.spec.inputs)
            )
        )


def _has_own_default(attr: AttrSpec, op: RegisteredOp) -> bool:
    if not attr.has_default or not op.fills_in(attr.name):
        return False
    ours = to_proto(attr.default, attr.type).SerializeToString()
    return bool(ours == op.default_protos[attr.name].SerializeToString())


def _checked_form(
    check: Callable[[Any], Any], form: Callable[[Any], Any] | None
) -> Callable[[Any], Any]:
    return check if form is None else lambda value: form(check(value))
