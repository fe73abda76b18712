"""What a kernel cannot have. Each refusal gives its place, and what to write instead."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...diagnostics import Place
from ...model import BROKEN, AnyDType, Arg, Attr, DType, Op, plain_items
from ...model.names import snake_case
from ...rules import Rules, TensorRule
from ...rules.tree import REST, Wildcard, is_one_of
from ...runtime.specs.dtypes import parse_dtype
from .onnx_names import ONNX_NAMES
from .types import ATTR_TYPES, DTYPES, allowed_dtypes, is_type

Refusal = tuple[Place | None, str]

_MOST_IN_PYTORCH = 64
_KNOWN = f"it can have {', '.join(DTYPES)}"


def refusals(op: Op, rules: Rules | None) -> Iterator[Refusal]:
    for place, what in (*_of_op(op, rules), *_of_members(op)):
        yield place, f"a kernel cannot have {what}"
    if not op.outputs and not any(arg.ref for arg in op.inputs):
        yield op.place(), f"{op.name} would do nothing; give it an output or a ref input"
    for arg in op.outputs:
        if arg.shape is None and arg.like is None and not op.is_list(arg):
            yield arg.place(), f"the output {arg.name!r} of a kernel needs a 'shape'"
    for rule in rules.outputs if rules else ():
        assert rules is not None
        yield from _of_output(rule, rules)
    if op.batched:
        yield from _of_batched(op)


def _of_op(op: Op, rules: Rules | None) -> Iterator[Refusal]:
    if not re.fullmatch(r"_?[A-Za-z][A-Za-z0-9_]*", op.name):
        cure = "use ASCII letters, digits and _, and any other name under 'endpoints'"
        yield op.place(), f"the name {op.name!r}; {cure}"
    if len(op.inputs) + len(op.settable_attrs()) > _MOST_IN_PYTORCH:
        limit = (
            f"more than {_MOST_IN_PYTORCH} inputs and attrs, which is PyTorch's limit"
        )
        yield op.place(), limit
    if op.name in ONNX_NAMES:
        reason = "which onnxruntime may take for ONNX's own op"
        yield op.place(), f"the name {op.name}, {reason}; write {snake_case(op.name)}"
    if op.overload:
        yield op.place("overload"), "an 'overload'; give it a name of its own"
    if op.version not in (None, 1):
        yield op.place("version"), "a 'version' other than 1; give it a new name"
    if op.stateful:
        cure = "the engines may drop or merge calls, so keep any state in a ref input"
        yield op.place("stateful"), f"'stateful'; {cure}"
    if op.order:
        yield op.place("order"), "an 'order'; for Python's parameters, use 'signature'"
    if op.methods:
        yield op.place("methods"), "'methods', since its package has no class"
    if op.returns is not None:
        yield op.place("returns"), "'returns', since it returns its outputs"
    if rules and (rules.added or rules.settled):
        yield op.place("signature"), "a 'signature' that adds or leaves out a parameter"


def _of_members(op: Op) -> Iterator[Refusal]:
    for index, arg in enumerate((*op.inputs, *op.outputs)):
        yield from _of_tensor(op, arg, is_input=index < len(op.inputs))
    for attr in op.attrs:
        if not any(op.type_attr(arg) is attr and op.is_mixed(arg) for arg in op.inputs):
            yield from _of_attr(attr)


def _of_tensor(op: Op, arg: Arg, is_input: bool) -> Iterator[Refusal]:
    dtype, attr = arg.item_type, op.type_attr(arg)
    if op.is_list(arg):
        key = "count" if arg.count else "variadic" if arg.variadic else "type"
        yield arg.place(key), "a list of tensors; stack them, or name each one"
    if arg.is_value:
        yield arg.place("type"), "a value(...); return a tensor of the shape []"
    if isinstance(dtype, AnyDType):
        yield arg.place("type"), "the type 'any'; declare a type attr"
    if isinstance(dtype, DType) and dtype.name not in DTYPES:
        yield arg.place("type"), f"the dtype {dtype}; {_KNOWN}"
    if arg.scalars:
        yield arg.place("scalars"), "'scalars'; take a number as an attr"
    for key in ("dtype", "fill"):
        if getattr(arg, key) is not None:
            yield arg.place(key), f"{key!r}, which is for a wrapper that allocates"
    if (op.takes_none(arg) or arg.has_default) and (arg.ref or not is_input):
        key = "optional" if arg.optional else "default" if arg.has_default else "type"
        yield arg.place(key), f"an optional {'ref input' if is_input else 'output'}"
    if arg.ref and not is_input:
        yield arg.place("ref"), "a ref output; an output is always a new tensor"
    givers = [each for each in op.inputs if attr and op.type_attr(each) is attr]
    if not is_input and givers and all(map(op.takes_none, givers)):
        yield arg.place("type"), "an output whose dtype only an optional input gives"


def _of_attr(attr: Attr) -> Iterator[Refusal]:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", attr.name):
        cure = "use ASCII letters, digits and _, and any other name under 'rename_to'"
        yield attr.place(), f"an attr called {attr.name!r}; {cure}"
    if attr.type not in (*ATTR_TYPES, BROKEN):
        known = ", ".join(map(str, ATTR_TYPES))
        yield attr.place("type"), f"an attr of type {attr.type}; it can have {known}"
    if attr.optional:
        yield attr.place("optional"), "an optional attr; give it a default"
    if any(isinstance(v, bytes) for v in (attr.default, *(attr.allowed or ()))):
        yield attr.place(), "a string that is not text"
    if is_type(attr):
        if parse_dtype(attr.name):
            yield attr.place(), f"a type attr called {attr.name!r}, like a dtype"
        _, listed = attr.grouped_allowed()
        default = plain_items(attr.default) if attr.has_default else []
        if lacking := [name for name in (*listed, *default) if name not in DTYPES]:
            yield attr.place("allowed"), f"the dtype {lacking[0]}; {_KNOWN}"
        elif not allowed_dtypes(attr):
            yield attr.place("allowed"), f"a type attr that allows no dtype; {_KNOWN}"


def _of_output(rule: TensorRule, rules: Rules) -> Iterator[Refusal]:
    shape, place = rule.shape or (), rule.arg.place("shape")
    name = rule.arg.name
    if any(size.text == "_" for size in rule.arg.shape or ()) and rule.like is None:
        yield place, f"nothing gives the size _ of {name!r}; name it, or add it to 'sizes'"
    if Wildcard.REST in shape and REST not in rules.kernel_sizes:
        yield place, f"nothing gives the sizes ... of {name!r}; no required input has them"
    if sum(is_one_of(size, rules.chosen) for size in shape) > 1:
        yield place, f"the kernel can choose only one size of {name!r}"


def _of_batched(op: Op) -> Iterator[Refusal]:
    if op.sizes:
        yield op.place(
            "batched"
        ), "a batched op cannot have 'sizes', which all positions share"
    for arg in (*(arg for arg in op.inputs if arg.ref), *op.outputs):
        like = next((each for each in op.inputs if each.name == arg.like), arg)
        shape = like.shape if arg.shape is None else arg.shape
        if not shape or shape[0].text != REST:
            message = f"{op.name} is batched, so the shape of {arg.name!r} must start with ..."
            yield arg.place("shape"), message
