"""Refuses what a class for a TensorFlow op cannot express."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

from ...api.rule_plans import refuse_changes_to_the_call
from ...diagnostics import Problems, plural
from ...model import BROKEN, Arg, Attr, DType, Library, TensorValue
from ...model.overriding import skipping_hint
from ...rules import rules_of
from ...runtime.specs.limits import number_fits
from .types import DTYPES, KIND_NAMES, has_cpp_type

_MAX_RANK = 254
_Fault = tuple[str, str]
"""The YAML key that is at fault, and what is wrong with it."""


def check(library: Library, problems: Problems) -> None:
    ops = [op for op in library.ops if op.visibility != "skip"]
    for op in ops:
        if rules := rules_of(op, library.dtypes, Problems()):
            refuse_changes_to_the_call(op, rules, problems)
        members: list[Arg | Attr] = [*op.inputs, *op.outputs, *op.attrs]
        for member in members:
            faults = _of_arg(member) if isinstance(member, Arg) else _of_attr(member)
            for key, fault in faults:
                cure = "; change it, or give the op 'visibility: skip'"
                problems.error(
                    member.place(key),
                    f"C++ cannot express {member.name!r} of {op.key}: {fault}"
                    + (skipping_hint(op) or cure),
                )
    if with_methods := [op for op in ops if op.methods]:
        problems.warn(
            with_methods[0].place("methods"),
            f"'methods' are for Python, so C++ leaves out those of "
            f"{plural(len(with_methods), 'op')}",
        )


def _of_arg(arg: Arg) -> Iterator[_Fault]:
    if arg.is_value:
        yield "type", f"{arg.type} is a Python value, not a tensor"
    if isinstance(arg.item_type, DType) and arg.item_type.name not in DTYPES:
        yield "type", f"TensorFlow has no dtype {arg.item_type}"
    if arg.nullable or arg.optional:
        key = "optional" if arg.optional else "type"
        yield key, "a TensorFlow op has no input or output that may be absent"


def _of_attr(attr: Attr) -> Iterator[_Fault]:
    if attr.type is BROKEN:
        return
    if not has_cpp_type(attr.type):
        kinds = ", ".join(KIND_NAMES)
        yield "type", f"its type is {attr.type}, not one of {kinds} or a list of one"
    elif attr.has_default:
        for value in attr.default if attr.is_list else (attr.default,):
            if fault := _of_value(attr.kind, value):
                yield "default", fault


def _of_value(kind: str, value: Any) -> str | None:
    if isinstance(value, TensorValue):
        numbers = (v for v in value.values if not isinstance(v, (str, bytes)))
        return (
            _of_value("type", value.dtype)
            or _of_value("shape", value.shape)
            or next(filter(None, (_of_number(v, value.dtype) for v in numbers)), None)
        )
    if kind == "type" and value not in DTYPES:
        return f"TensorFlow has no dtype {value}"
    # TensorFlow would abort the program on making such a shape.
    if kind == "shape" and value is not None:
        sizes = filter(None, value)
        if len(value) > _MAX_RANK or not number_fits(math.prod(sizes), "int64"):
            return "its default's shape is too large for TensorFlow"
    return _of_number(value, "float32") if kind == "float" else None


def _of_number(number: complex, dtype: str) -> str | None:
    return None if number_fits(number, dtype) else f"{dtype} cannot hold {number}"
