"""Reads a node by its declared type, whatever YAML would have guessed."""

from __future__ import annotations

import base64
import math
import re
import reprlib
from typing import Any

from ..diagnostics import hint
from ..model import KINDS, AttrType, parse_attr_type
from ..runtime.specs.attr_types import UnknownKind
from ..runtime.specs.dtypes import FAMILY, SPELLINGS
from .nodes import Node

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
_PLAIN_INTEGER = re.compile(r"[-+]?[0-9]+|0o[0-7]+|0x[0-9a-fA-F]+")
_PLAIN_FLOAT = re.compile(
    r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?|[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)"
)
_KIND_HINTS = {
    "str": "string",
    "dtype": "type",
    "int64": "int",
    "int32": "int",
    "int64_t": "int",
    "double": "float",
    "float32": "float",
    "float64": "float",
    "null": "none",
}


class Invalid(Exception):
    def __init__(self, node: Node, message: str) -> None:
        super().__init__(message)
        self.node = node
        self.message = message


def unexpected(node: Node, wanted: str) -> Invalid:
    found = {"list": "a list", "dict": "a mapping"}.get(type(node.value).__name__)
    found = found or (reprlib.repr(node.value) if node.value else "nothing")
    return Invalid(node, f"expected {wanted}, not {found}")


def scalar(node: Node, wanted: str) -> str:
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


def text_or_bytes(node: Node) -> str | bytes:
    if not node.is_binary or type(node.value) is not str:
        return text(node)
    try:
        return base64.b64decode("".join(node.value.split()), validate=True)
    except ValueError:
        raise unexpected(node, "base64 after !!binary") from None


def integer(node: Node, low: float = -(2**63), high: float = 2**63 - 1) -> int:
    digits = scalar(node, "an int")
    try:
        value = int(digits, 10 if _DECIMAL.fullmatch(digits) else 0)
    except ValueError:
        raise unexpected(node, "an int") from None
    if not low <= value <= high:
        raise unexpected(node, f"an int from {low} to {high}")
    return value


def number(node: Node) -> float:
    digits = _DOTTED_SPECIAL.sub(r"\1\2", scalar(node, "a float"))
    try:
        value = float(digits)
    except ValueError:
        raise unexpected(node, "a float") from None
    if math.isinf(value) and "inf" not in digits.lower():
        raise unexpected(node, "a float within the range of 64 bits")
    # One NaN object, so that models that hold it compare equal.
    return math.nan if math.isnan(value) else value


def complex_number(node: Node) -> complex:
    try:
        return complex(scalar(node, "a complex number").replace(" ", ""))
    except ValueError:
        raise unexpected(node, "a complex number such as 1+2j") from None


def flag(node: Node) -> bool:
    value = _FLAGS.get(scalar(node, "true or false").lower())
    if value is None:
        raise unexpected(node, "true or false")
    return value


def dtype_hint(word: str, others: tuple[str, ...] = ()) -> str:
    return hint(
        word.lower().removeprefix("dt_"),
        (*others, *FAMILY),
        {**SPELLINGS, "int": "int32"},
    )


def type_problem(written: str, error: ValueError) -> str:
    """Words what `parse_attr_type` raised."""
    if not isinstance(error, UnknownKind):
        return f"{reprlib.repr(written)} is no type: {error}"
    word = str(error)
    near = hint(
        word, [*KINDS, "none", *(f"list({name})" for name in KINDS)], _KIND_HINTS
    )
    if word.lower() == "enum":
        near = "; write 'type: string' and list its values under 'allowed'"
    elif "." in word and "(" not in word:
        near = f"; for a class, write object({word})"
    within = f" in {reprlib.repr(written)}" if word != written else ""
    return f"unknown attr type {reprlib.repr(word)}{within}{near}"


def attr_type(node: Node) -> AttrType:
    written = scalar(node, "an attr type")
    try:
        return parse_attr_type(written)
    except ValueError as error:
        raise Invalid(node, type_problem(written, error)) from None


def shape(node: Node) -> tuple[int | None, ...] | None:
    if node.is_null:
        return None
    nodes = items(node, "a shape: a list of sizes, or null")
    sizes = [-1 if size.is_null else integer(size, low=-1) for size in nodes]
    return tuple(None if size == -1 else size for size in sizes)


def plain_data(node: Node) -> Any:
    """For an `x-` key, which has no declared type. As in YAML 1.2, `no` is text."""
    if isinstance(node.value, list):
        return [plain_data(item) for item in node.value]
    if isinstance(node.value, dict):
        return {key: plain_data(item) for key, item in node.value.items()}
    if node.is_null:
        return None
    if node.plain and node.value in ("true", "True", "TRUE", "false", "False", "FALSE"):
        return flag(node)
    if node.plain and _PLAIN_INTEGER.fullmatch(node.value):
        return integer(node, -math.inf, math.inf)
    return (
        number(node)
        if node.plain and _PLAIN_FLOAT.fullmatch(node.value)
        else text_or_bytes(node)
    )


def any_number(node: Node) -> Any:
    """As it is written: `1` stays an int."""
    if isinstance(node.value, str) and _DECIMAL.fullmatch(node.value.strip()):
        return integer(node)  # too large a one must not become a float
    for read in (flag, integer, number):
        try:
            return read(node)
        except Invalid:
            pass
    if "j" not in str(node.value).lower():
        raise unexpected(node, "a number")
    return complex_number(node)
