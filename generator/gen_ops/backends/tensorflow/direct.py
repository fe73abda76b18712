"""Direct calls: a call like one that has passed every check goes straight to TensorFlow.

Whatever is new, unusual or wrong takes the chain, before anything has run.
"""

from __future__ import annotations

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
    bound_fast_path,
    contexts,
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


_Values = tuple[Any, ...]
_Conversions = tuple[tuple[int, str], ...]
"""The position and dtype of each input that is not yet a tensor."""


def direct_call(chain: Chain, op: RegisteredOp) -> Callable[..., Any] | None:
    if (
        op.has_ref
        or op.has_loose_inputs
        or not op.suits_fast_path
        or any(
            attr.optional or attr.type != op.types.get(attr.name)
            for attr in chain.attrs
        )
    ):
        return None
    calls = _Calls(chain, op)
    context, state, bare = bound_fast_path(op.op_def.name)
    defaults, names, forms, constant = calls.brief
    run = _completed(bare, constant, calls.pack)
    passed, has_lists = calls.passed, any(arg.is_list for arg in chain.spec.inputs)
    has_attrs = bool(op.types.keys() - op.inferred)

    def repeated(inputs: _Values, attrs: _Values) -> _Values | None:
        """What `run` takes, for an eager call on tensors whose dtypes have passed."""
        if contexts._context is not context or not state.is_eager:
            return None
        try:
            branch = passed
            for value in inputs:
                if has_lists and type(value) is list:
                    branch = branch[-len(value)]
                    for item in value:
                        branch = branch[dtype_number(item)]
                else:
                    branch = branch[dtype_number(value)]
            if has_attrs:
                if not no_tape():
                    return None
                for position, default in defaults:
                    if attrs[position] is not default:
                        inputs += (names[position], forms[position](attrs[position]))
        except (TypeError, ValueError, KeyError):
            return None
        return inputs

    # TensorFlow notes where each op is run from, which takes longer in a long function.
    def call(inputs: _Values, attrs: _Values, name: Any) -> Any:
        try:
            if name is None and (values := repeated(inputs, attrs)):
                try:
                    return run(*values)
                except KernelFailed as error:
                    raise_public_error(error, name)
                except FastPathDeclined:
                    pass
            return calls.call(inputs, attrs, name)
        except Exception as error:
            shorten_traceback(error, "tensorflow")
            raise

    return call


def _completed(
    run: Callable[..., Any], constant: _Values, pack: Callable[..., Any] | None
) -> Callable[..., Any]:
    if pack is not None:
        return lambda *values: pack(run(*values, *constant))
    return (lambda *values: run(*values, *constant)) if constant else run


class _Calls:
    """Makes any call of one op, and remembers the kinds of inputs that pass the checks."""

    def __init__(self, chain: Chain, op: RegisteredOp) -> None:
        self.pack = chain.pack if len(chain.spec.outputs) > 1 else None
        self.brief = _passing(chain, op, spare=True)
        self._full = _passing(chain, op, spare=False)
        self.passed: dict[int, Any] = {}
        """A tree of eager tensors' dtypes, with minus its length before each list's."""
        self._chain = chain
        self._add_node = graphs.node_adder(chain, op)
        self._conversions: dict[object, _Conversions | None] = {}

    def call(self, inputs: _Values, attrs: _Values, name: Any) -> Any:
        context = eager_context()
        if context is None:
            return self._add_node(inputs, attrs, name)
        try:
            values = self._values(inputs, attrs)
        except (TypeError, ValueError):
            values = None
        if values is not None and (name is None or type(name) is str):
            try:
                result = run_fast(context, self._chain.spec.name, name, *values)
                return result if self.pack is None else self.pack(result)
            except KernelFailed as error:
                raise_public_error(error, name)
            except FastPathDeclined:
                pass
        return self._chain.run(inputs, attrs, name)

    def _values(self, inputs: _Values, attrs: _Values) -> list[Any] | None:
        """The inputs and attrs as the fast path takes them; None if it cannot."""
        key = tuple(map(_describe, inputs))
        known = self._conversions
        conversions = known[key] if key in known else self._learn(key, inputs, attrs)
        if conversions is None:
            return None
        values = list(inputs)
        for index, dtype in conversions:
            values[index] = self._chain.convert(index, values[index], dtype)
        # Gradient functions read every attr from the call.
        defaults, names, forms, constant = self.brief if no_tape() else self._full
        for position, default in defaults:
            if attrs[position] is not default:
                values += names[position], forms[position](attrs[position])
        return [*values, *constant]

    def _learn(
        self, key: _Values, inputs: _Values, attrs: _Values
    ) -> _Conversions | None:
        conversions = _conversions(self._chain.check(inputs, attrs, None), inputs)
        if len(self._conversions) < _MAX_REMEMBERED:
            self._conversions[key] = conversions
            path = [
                n for part in key for n in (part if type(part) is tuple else [part])
            ]
            if conversions == () and all(type(number) is int for number in path):
                _add_path(self.passed, path)
        return conversions


def _add_path(tree: dict[int, Any], path: list[int]) -> None:
    for number in path:
        tree = tree.setdefault(number, {})


def _describe(value: Any) -> object:
    """All that the checks look at in an input, besides whether a Python number fits."""
    kind = type(value)
    if kind is EagerTensor:
        return dtype_number(value)
    if kind is list or kind is tuple:
        try:
            return (-len(value), *map(dtype_number, value))
        except TypeError:
            return list, frozenset(map(_describe, value)), suggested_dtype(value)
    return kind, suggested_dtype(value)


def _conversions(node: Node, inputs: _Values) -> _Conversions | None:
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
            conversions.append((index, used.dtype.name))
    return tuple(conversions)


class _Passing(NamedTuple):
    """How to pass an op's attrs."""

    defaults: tuple[tuple[int, Any], ...]
    """Each attr's position, and the value at which it is left out."""
    names: tuple[str, ...]
    forms: tuple[Callable[[Any], Any], ...]
    constant: _Values
    """The attrs that only TensorFlow has, as names and values in turn."""


def _passing(chain: Chain, op: RegisteredOp, spare: bool) -> _Passing:
    """Defaults are slow to pass, so `spare` leaves out those that TensorFlow fills in."""
    unknown = {
        name: value
        for name, value in op.defaults.items()
        if name not in chain.spec.attr and not (spare and op.fills_in(name))
    }
    defaults = [
        attr.default if spare and _has_own_default(attr, op) else _ALWAYS
        for attr in chain.attrs
    ]
    forms = [
        _checked_form(check, eager_form(attr.type), spare)
        for attr, check in zip(chain.attrs, chain.check_attrs)
    ]
    names = tuple(attr.name for attr in chain.attrs)
    constant = eager_attrs(unknown, op.types, skipped=op.inferred)
    return _Passing(tuple(enumerate(defaults)), names, tuple(forms), constant)


def _has_own_default(attr: AttrSpec, op: RegisteredOp) -> bool:
    if not attr.has_default or not op.fills_in(attr.name):
        return False
    ours = to_proto(attr.default, attr.type).SerializeToString()
    return bool(ours == op.default_protos[attr.name].SerializeToString())


def _checked_form(
    check: Callable[[Any], Any], form: Callable[[Any], Any] | None, spare: bool
) -> Callable[[Any], Any]:
    # Only gradient functions mind a tuple for a list.
    return (
        check
        if form is None or (spare and form is list)
        else lambda value: form(check(value))
    )
