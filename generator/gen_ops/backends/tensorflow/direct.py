"""Direct calls, which skip the checks if a call with such inputs has passed them before.

Any other call falls back to the chain before anything has run.
"""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

import tensorflow as tf  # type: ignore[import-untyped, unused-ignore]

from ...runtime import AttrSpec, Node
from ...runtime.toolkit import ANY, Chain, shorten_traceback, suggested_dtype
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
from .values import number_converter

_ALWAYS = object()
"""In place of a default, for an attr that must be passed whatever its value."""

_Values = tuple[Any, ...]
_Conversions = tuple[tuple[int, Callable[[Any, Any], Any]], ...]
"""The position of each input that is no tensor, and what converts it in a context."""


def direct_call(chain: Chain, op: RegisteredOp) -> Callable[..., Any] | None:
    if (
        op.has_ref
        or op.has_loose_inputs
        or not op.suits_fast_path
        or any(
            attr.optional or attr.type != op.types.get(attr.name)
            for attr in chain.attrs
        )
        or any(arg.is_tuple for arg in chain.spec.outputs)
    ):
        return None
    add_node, arguments = graphs.node_adder(chain, op), _eager_arguments(chain, op)
    pack = chain.pack if len(chain.spec.outputs) > 1 else None

    # TensorFlow notes where each op is run from, which takes longer in a long function.
    def call(inputs: _Values, attrs: _Values, name: Any) -> Any:
        try:
            if values := arguments(inputs, attrs, name):
                try:
                    return (
                        run_fast(*values) if pack is None else pack(run_fast(*values))
                    )
                except KernelFailed as error:
                    raise_public_error(error, name)
                except FastPathDeclined:
                    pass
            return (chain.run if eager_context() else add_node)(inputs, attrs, name)
        except Exception as error:
            shorten_traceback(error, "tensorflow")
            raise

    return call


def _eager_arguments(chain: Chain, op: RegisteredOp) -> Callable[..., list[Any] | None]:
    """Makes the function that gives `run_fast` its arguments, or None if it cannot."""
    op_name, checked = chain.spec.name, _tree()
    brief, full = _attr_plan(chain, op, brief=True), _attr_plan(chain, op, brief=False)
    has_attrs = bool(full.names or full.constant)

    def arguments(inputs: _Values, attrs: _Values, name: Any) -> list[Any] | None:
        context = eager_context()
        if context is None or (name is not None and type(name) is not str):
            return None
        # `checked` has a level for each input. A leaf keeps its conversions under None.
        branch = checked
        for value in inputs:
            is_tensor = type(value) is EagerTensor
            branch = branch[dtype_number(value) if is_tensor else _kind_of(value)]
        values = [context, op_name, name, *inputs]
        try:
            if None not in branch:
                node = chain.check(inputs, attrs, None)
                branch[None] = _conversions(chain, op, node, inputs)
            conversions = branch[None]
            if conversions is None:
                return None
            for index, convert in conversions:
                values[3 + index] = convert(inputs[index], context)
            if has_attrs:
                # Gradient functions read every attr from the call.
                defaults, names, forms, constant = brief if no_tape() else full
                for index, default in defaults:
                    if attrs[index] is not default:
                        values += names[index], forms[index](attrs[index])
                values += constant
        except (TypeError, ValueError):
            return None  # the chain will say what is wrong
        return values

    return arguments


def _tree() -> dict[Any, Any]:
    return defaultdict(_tree)


def _kind_of(value: Any) -> object:
    """All that the checks look at in an input, besides whether a Python number fits."""
    kind = type(value)
    if kind is float or kind is int:
        if -(2**31) <= value < 2**31:
            return kind
    elif kind is list or kind is tuple:
        try:
            return tuple(map(dtype_number, value))
        except TypeError:  # some item is no tensor
            return list, frozenset(map(type, value)), suggested_dtype(value)
    return kind, suggested_dtype(value)


def _conversions(
    chain: Chain, op: RegisteredOp, node: Node, inputs: _Values
) -> _Conversions | None:
    """None if such inputs need more than converting them one by one."""
    conversions = []
    for index, (arg, given, used) in enumerate(
        zip(node.spec.inputs, inputs, node.inputs)
    ):
        if arg.is_list:
            if not given or any(type(item) is not EagerTensor for item in given):
                return None
        elif given is used:
            if not isinstance(given, (EagerTensor, tf.Variable)):
                return None
        elif suggested_dtype(given) == ANY:
            return None
        else:
            convert = functools.partial(chain.convert, index)
            dtype = used.dtype.name
            is_inferred = _infers(op, inputs, index, dtype)
            converter = number_converter(type(given), dtype, is_inferred, convert)
            conversions.append((index, converter))
    return tuple(conversions)


def _infers(op: RegisteredOp, inputs: _Values, index: int, dtype: str) -> bool:
    """Whether TensorFlow is certain to give a Python number at this position that dtype."""
    attrs = [arg.type_attr for arg in op.op_def.input_arg]
    attr = attrs[index]
    peers = [value for own, value in zip(attrs, inputs) if own == attr]
    if not attr:
        return False
    if any(type(peer) is EagerTensor for peer in peers):
        return True
    is_alone = len(peers) == 1 and type(inputs[index]) is int
    return is_alone and dtype == "int32" and op.defaults.get(attr) == "int32"


class _AttrPlan(NamedTuple):
    """How to pass an op's attrs."""

    defaults: tuple[tuple[int, Any], ...]
    """Each attr's position, and the value at which it is left out."""
    names: tuple[str, ...]
    forms: tuple[Callable[[Any], Any], ...]
    constant: _Values
    """The attrs that only TensorFlow has, as names and values in turn."""


def _attr_plan(chain: Chain, op: RegisteredOp, brief: bool) -> _AttrPlan:
    """Defaults are slow to pass, so `brief` leaves out those that TensorFlow fills in."""
    unknown = {
        name: value
        for name, value in op.defaults.items()
        if name not in chain.spec.attr and not (brief and op.fills_in(name))
    }
    defaults = [
        attr.default if brief and _has_own_default(attr, op) else _ALWAYS
        for attr in chain.attrs
    ]
    forms = [
        _checked_form(check, eager_form(attr.type), brief)
        for attr, check in zip(chain.attrs, chain.check_attrs)
    ]
    names = tuple(attr.name for attr in chain.attrs)
    constant = eager_attrs(unknown, op.types, skipped=op.inferred)
    return _AttrPlan(tuple(enumerate(defaults)), names, tuple(forms), constant)


def _has_own_default(attr: AttrSpec, op: RegisteredOp) -> bool:
    if not attr.has_default or not op.fills_in(attr.name):
        return False
    ours = to_proto(attr.default, attr.type).SerializeToString()
    return bool(ours == op.default_protos[attr.name].SerializeToString())


def _checked_form(
    check: Callable[[Any], Any], form: Callable[[Any], Any] | None, brief: bool
) -> Callable[[Any], Any]:
    # A tuple serves as a list, except in gradient functions.
    return (
        check
        if form is None or (brief and form is list)
        else lambda value: form(check(value))
    )
