"""Repeats an eager call like one that has passed every check.

A tiny op leaves about a microsecond for this, which a loop over its inputs and attrs
would use up. So each shortcut is compiled to straight-line code, as `dataclasses` does
with methods. Its source holds only numbered variables, never a definition's text.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

import tensorflow as tf  # type: ignore[import-untyped, unused-ignore]

from ...runtime.dtypes import ANY
from ...runtime.node import Node
from ...runtime.python_values import guess
from ...runtime.spec import DECLINED, ArgSpec, AttrSpec, Shortcut
from . import internals
from .attrs import eager_attrs, eager_form, to_proto
from .internals import EagerTensor, dtype_number
from .registry import RegisteredOp

NARROW_INTEGERS = frozenset(("int8", "int16", "uint8", "uint16", "uint32", "uint64"))
"""Dtypes that some Python ints of one kind fit and others do not."""

_MAX_UNROLLED = 8
_SOURCE = """
def shortcut(inputs, attrs, name):
    try:
        [{inputs}] = inputs
        {reads}
        if {guards} and (name is None or type(name) is str):
            if {can_spare}:
                return {pack}(run_fast(context, op, name, {brief}))
            return {pack}(run_fast(context, op, name, {full}))
    except internals.KernelFailed as error:
        internals.raise_public_error(error, name)
    except (KeyError, TypeError, ValueError, OverflowError, internals.FastPathDeclined):
        pass
    return DECLINED
"""
_compiled = functools.cache(lambda source: compile(source, "<shortcut>", "exec"))


def describe(value: Any) -> object:
    """All that the checks look at in an input."""
    kind = type(value)
    if kind is EagerTensor:
        return dtype_number(value)
    if kind in (list, tuple) and value and type(value[0]) is EagerTensor:
        return kind, *(type(v) is EagerTensor and dtype_number(v) for v in value)
    return kind, guess(value)


def shortcut_for(
    node: Node, inputs: Sequence[Any], op: RegisteredOp
) -> Shortcut | None:
    """None if calls like this one need more than TensorFlow's fast path does."""
    spec = node.spec
    attrs = [attr for attr in spec.attrs if attr.name not in spec.inferred]
    if (
        any(attr.optional or attr.name not in op.types for attr in attrs)
        or any("func" in name or "tensor" in name for name in op.types.values())
        or len(inputs) != len(spec.inputs)
        or not all(map(_suits, spec.inputs, inputs, node.inputs))
    ):
        return None
    code = _Code(op, len(attrs))
    for index, (arg, given) in enumerate(zip(spec.inputs, inputs)):
        code.add_input(f"input{index}", arg, given, node.inputs[index])
    for index, attr in enumerate(attrs):
        code.add_attr(f"attr{index}", attr, spec._checks[attr.name])
    for name in op.defaults:
        if name not in spec.attr:
            code.add_engine_default(name)
    return code.compile(spec._pack if len(spec.outputs) > 1 else None)


def _suits(arg: ArgSpec, given: Any, used: Any) -> bool:
    if arg.is_list:
        return bool(given) and all(type(item) is EagerTensor for item in given)
    if given is used:
        return isinstance(given, (EagerTensor, tf.Variable))
    is_python = not guess(given).firm and guess(given).dtype != ANY
    return is_python and used.dtype.name not in NARROW_INTEGERS


class _Code:
    """Gathers two calls. The brief one spares defaults, which are slow to pass.

    Gradient functions read every attr from the call, so under a tape it is the full one.
    """

    def __init__(self, op: RegisteredOp, attr_count: int) -> None:
        self._op = op
        is_eager, its_names = internals.eager_guard()
        self._names: dict[str, Any] = {
            **its_names,
            "DECLINED": DECLINED,
            "EagerTensor": EagerTensor,
            "describe": describe,
            "dtype_number": dtype_number,
            "internals": internals,
            "no_tape": internals.no_tape,
            "op": op.op_def.name,
            "run_fast": internals.run_fast,
        }
        self._inputs: list[str] = []
        self._reads: list[str] = []
        self._guards = [
            is_eager,
            f"len(attrs) == {attr_count}" if attr_count else "not attrs",
        ]
        self._can_spare: list[str] = []
        self._brief: list[str] = []
        self._full: list[str] = []

    def _constant(self, value: Any) -> str:
        name = f"constant{len(self._names)}"
        self._names[name] = value
        return name

    def _pass(self, argument: str, always: bool = True) -> None:
        self._full.append(argument)
        self._brief += [argument] * always

    def add_input(self, variable: str, arg: ArgSpec, given: Any, used: Any) -> None:
        self._inputs.append(variable)
        if arg.is_list and len(given) <= _MAX_UNROLLED:
            self._guards += [
                f"type({variable}) is {self._constant(type(given))}",
                f"len({variable}) == {len(given)}",
            ]
            for index, item in enumerate(given):
                self._guard(f"{variable}[{index}]", item)
        else:
            self._guard(variable, given)
        if not arg.is_list and given is not used:
            number = dtype_number(used)
            variable = f"EagerTensor({variable}, context.device_name, {number})"
        self._pass(variable)

    def _guard(self, variable: str, given: Any) -> None:
        function = "dtype_number" if type(given) is EagerTensor else "describe"
        self._guards.append(
            f"{function}({variable}) == {self._constant(describe(given))}"
        )

    def add_attr(
        self, variable: str, attr: AttrSpec, check: Callable[..., Any]
    ) -> None:
        name = self._constant(attr.name)
        self._reads.append(f"{variable} = attrs[{name}]")
        value = f"{self._constant(check)}({variable})"
        form = eager_form(attr.type)
        formed = f"{self._constant(form)}({value})" if form else value
        is_spared = (
            attr.has_default
            and self._is_dispensable(attr.name)
            and to_proto(attr.default, attr.type) == self._op.default_protos[attr.name]
        )
        if is_spared:
            self._can_spare.append(f"{variable} is {self._constant(attr.default)}")
        else:  # only gradient functions mind a tuple for a list
            self._brief.append(f"{name}, {value if form is list else formed}")
        self._full.append(f"{name}, {formed}")

    def add_engine_default(self, name: str) -> None:
        pair = eager_attrs({name: self._op.defaults[name]}, self._op.types)
        always = not self._is_dispensable(name)
        self._pass(", ".join(map(self._constant, pair)), always)

    def _is_dispensable(self, name: str) -> bool:
        """TensorFlow fills in defaults only after it has worked out the outputs."""
        op = self._op
        is_size = any(arg.number_attr == name for arg in op.op_def.output_arg)
        return name in op.defaults and "type" not in op.types[name] and not is_size

    def compile(self, pack: Callable[..., Any] | None) -> Shortcut:
        can_spare = " and ".join([*self._can_spare, "no_tape()"])
        source = _SOURCE.format(
            inputs=", ".join(self._inputs),
            reads="; ".join(self._reads),
            guards=" and ".join(self._guards),
            can_spare="False" if self._brief == self._full else can_spare,
            pack=self._constant(pack) if pack else "",
            brief=", ".join(self._brief),
            full=", ".join(self._full),
        )
        exec(_compiled(source), self._names)  # noqa: S102
        shortcut: Shortcut = self._names["shortcut"]
        return shortcut
