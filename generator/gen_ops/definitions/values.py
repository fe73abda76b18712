"""Reads a node by its declared type, whatever YAML would have guessed."""

from __future__ import annotations

import base64
import math
import re
import reprlib
from collections.abc import Callable
from typing import Any

from ..diagnostics import hint
from ..model import KINDS, AttrType, ListOf, TensorValue, parse_attr_type
from ..runtime.specs.attr_types import kind_of
from ..runtime.specs.dtypes import FAMILY, INTEGER_RANGES, SPELLINGS, parse_dtype
from .nodes import MAX_VALUES, TOO_MANY_VALUES, Node

_FLAGS = {
    "true": True,
    "yes": True,
    "on": True,
    "false": False,
    "no": False,
    "off": False,
}
_DECIMAL = re.compile(r"[-+]?[0-9_]+")
_DOTTED_SPECIAL = re.compile(r"^([-+]?)\.(inf|nan)$", re.IGNORECASE)
_KIND_HINTS = {"str": "string", "dtype": "type", "int64": "int", "int32": "int"}


class Invalid(Exception):
    def __init__(self, node: Node, message: str) -> None:
        super().__init__(message)
        self.node = node
        self.message = message


def unexpected(node: Node, wanted: str) -> Invalid:
    found = {"list": "a list", "dict": "a mapping"}.get(type(node.value).__name__)
    found = found or (reprlib.repr(node.value) if node.value else "nothing")
    return Invalid(node, f"expected {wanted}, not {found}")


def _scalar(node: Node, wanted: str) -> str:
    if type(node.value) is not str or node.is_binary:
        raise unexpected(node, wanted)
    return node.value.strip()


def items(node: Node, wanted: str = "a list") -> list[Node]:
    if type(node.value) is not list:
        raise unexpected(node, wanted)
    return node.value


def text(node: Node) -> str:
    if type(node.value) is not str:
        problem = unexpected(node, "text").message
        raise Invalid(
            node, f"{problem}; quote text that starts with a bracket or has ': '"
        )
    if node.is_binary:
        raise Invalid(
            node, "expected text; only a string attr's values can be !!binary"
        )
    return node.value


def _text_or_bytes(node: Node) -> str | bytes:
    if not node.is_binary or type(node.value) is not str:
        return text(node)
    try:
        return base64.b64decode("".join(node.value.split()), validate=True)
    except ValueError:
        raise unexpected(node, "base64 after !!binary") from None


def integer(node: Node, low: int = -(2**63), high: int = 2**63 - 1) -> int:
    digits = _scalar(node, "an int")
    try:
        value = int(digits, 10 if _DECIMAL.fullmatch(digits) else 0)
    except ValueError:
        raise unexpected(node, "an int") from None
    if not low <= value <= high:
        raise unexpected(node, f"an int from {low} to {high}")
    return value


def number(node: Node) -> float:
    digits = _DOTTED_SPECIAL.sub(r"\1\2", _scalar(node, "a float"))
    try:
        value = float(digits)
    except ValueError:
        raise unexpected(node, "a float") from None
    if math.isinf(value) and "inf" not in digits.lower():
        raise unexpected(node, "a float within the range of 64 bits")
    # One NaN object, so that models that hold it compare equal.
    return math.nan if math.isnan(value) else value


def _complex(node: Node) -> complex:
    try:
        return complex(_scalar(node, "a complex number").replace(" ", ""))
    except ValueError:
        raise unexpected(node, "a complex number such as 1+2j") from None


def flag(node: Node) -> bool:
    value = _FLAGS.get(_scalar(node, "true or false").lower())
    if value is None:
        raise unexpected(node, "true or false")
    return value


def dtype_hint(word: str, others: tuple[str, ...] = ()) -> str:
    return hint(
        word.lower().removeprefix("dt_"),
        (*others, *FAMILY),
        {**SPELLINGS, "int": "int32"},
    )


def dtype(node: Node) -> str:
    written = _scalar(node, "a dtype")
    name = parse_dtype(written)
    if name is None:
        raise Invalid(
            node, f"unknown dtype {reprlib.repr(written)}{dtype_hint(written)}"
        )
    return name


def attr_type(node: Node) -> AttrType:
    written = _scalar(node, "an attr type")
    try:
        return parse_attr_type(written)
    except ValueError as error:
        known = [*KINDS, *(f"list({name})" for name in KINDS)]
        near = hint(written, known, _KIND_HINTS)
        if str(error) == "enum":
            near = "; write 'type: string' and list its values under 'allowed'"
        message = f"unknown attr type {reprlib.repr(written)}{near}"
        raise Invalid(node, message) from None


def shape(node: Node) -> tuple[int | None, ...] | None:
    if node.is_null:
        return None
    nodes = items(node, "a shape: a list of sizes, or null")
    sizes = [-1 if size.is_null else integer(size, low=-1) for size in nodes]
    return tuple(None if size == -1 else size for size in sizes)


def _element_reader(node: Node, name: str) -> Callable[[Node], Any]:
    family = FAMILY.get(name)
    if family == "int":
        return lambda item: integer(item, *INTEGER_RANGES[name])
    readers: dict[str | None, Callable[[Node], Any]] = {
        "bool": flag,
        "float": number,
        "complex": _complex,
        "string": _text_or_bytes,
    }
    if family not in readers:
        raise Invalid(node, f"a tensor of {name} cannot be written down")
    return readers[family]


TENSOR_KEYS = ("dtype", "shape", "values")


def tensor(node: Node) -> TensorValue:
    fields = node.value
    if type(fields) is not dict:
        raise unexpected(node, "a tensor: {dtype, shape, values}")
    for key in fields:
        if key not in TENSOR_KEYS:
            raise Invalid(
                node.keys[key], f"unknown key {key!r}{hint(key, TENSOR_KEYS)}"
            )
    for key in TENSOR_KEYS:
        if key not in fields:
            raise Invalid(node, f"a tensor needs {key!r}")
    name = dtype(fields["dtype"])
    sizes = tuple(integer(size, low=0) for size in items(fields["shape"]))
    values = items(fields["values"], "a flat list of values")
    size = 1
    for extent in sorted(sizes):  # zeros first; stops before the product is huge
        size = min(size * extent, MAX_VALUES + 1)
    if size > MAX_VALUES:
        raise Invalid(node, TOO_MANY_VALUES)
    if size != len(values):
        message = f"shape {list(sizes)} needs {size} values, not {len(values)}"
        raise Invalid(fields["values"], message)
    read = _element_reader(fields["dtype"], name)
    return TensorValue(name, sizes, tuple(map(read, values)))


_READERS: dict[str | None, Callable[[Node], Any]] = {
    "text": _text_or_bytes,
    "integer": integer,
    "number": number,
    "flag": flag,
    "dtype": dtype,
    "shape": shape,
    "tensor": tensor,
}


def _value(node: Node, declared: AttrType) -> Any:
    if isinstance(declared, ListOf):
        nodes = items(node, f"a list for {declared}")
        return tuple([_value(item, declared.item) for item in nodes])
    reader = _READERS.get(declared.written_as)
    if reader is None:
        raise Invalid(
            node, f"{declared.noun} cannot be a default; use 'optional: true'"
        )
    return reader(node)


def default(node: Node, declared: AttrType, optional: bool) -> Any:
    # For a string, `null` is a word like any other, unless the attr can also be unset.
    is_value = declared is KINDS["shape"] or (
        declared is KINDS["string"] and node.value
    )
    if node.is_null and (optional or not is_value):
        raise Invalid(
            node,
            "this default is empty or null; for an attr that may be unset, use "
            "'optional: true' and no default, and quote a string such as ''",
        )
    return _value(node, declared)


def allowed(node: Node, declared: AttrType) -> tuple[Any, ...]:
    kind = kind_of(declared)
    if not kind.enumerable:
        kinds = ", ".join(name for name, row in KINDS.items() if row.enumerable)
        raise Invalid(node, f"'allowed' applies to {kinds} and lists of them")
    if not items(node):
        raise Invalid(node, "'allowed' is empty, so no call could be right; remove it")
    return tuple(dict.fromkeys(_value(item, kind) for item in node.value))
