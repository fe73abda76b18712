"""Parses a default.

PyTorch's readings are kept even where they are odd, since they are what the op gets.
"""

from __future__ import annotations

import re
import sys
from typing import Any

from .names import CONSTANTS, DEVICE, DTYPE_CONSTANTS
from .tokens import DECIMAL, HEXADECIMAL, NAME, NUMBER, STRING, SchemaError, Tokens
from .types import items, stored
from .values import Default, Type

_WORDS = {"True": True, "False": False, "None": None}
_ITEMS = {"BoolType": bool, "ComplexType": complex, "FloatType": float, "IntType": int}
_SINGLE = {*_ITEMS, "NumberType", "OptionalType", "StringType"}
_ONLY_NONE = {"GeneratorType", "QuantizerType", "TensorType"}
_ESCAPE = re.compile(rb"\\([0-3][0-7][0-7]|.)", re.DOTALL)
_ESCAPED = dict(zip(b"\\'\"\nabfnvt", b"\\'\"\n\a\b\f\n\v\t"))
_MAX_SIZE = 10_000


def read_default(tokens: Tokens, written: Type, size: int | None) -> Any:
    kind, start = stored(written).kind, tokens.next.offset
    if kind in _SINGLE:
        return _constant(tokens, written)
    if kind in _ONLY_NONE:
        tokens.take("None")
        return None
    if kind == "ListType":
        return _list(tokens, written.parts[0], size)
    if kind == "DeviceObjType":
        name = _string(tokens)
        if not isinstance(name, str) or not DEVICE.fullmatch(name):
            raise SchemaError("this is not the name of a device", start)
        return name
    raise tokens.error(f"an argument of type {written} cannot have a default")


def _list(tokens: Tokens, item: Type, size: int | None) -> tuple[Any, ...]:
    wanted, start = _ITEMS.get(stored(item).kind), tokens.next.offset
    if wanted is None:
        raise tokens.error("only a list of numbers or bools can have a default")
    if size is None or tokens.next.kind in ("[", NAME):
        values = [_constant(tokens, item) for _ in items(tokens, "[", "]")]
    elif size > _MAX_SIZE:
        raise tokens.error(f"a default cannot be repeated {size:,} times")
    else:
        values = [_constant(tokens, item)] * size
    if any(type(value) is not wanted for value in values):
        raise SchemaError(f"each item must be of type {wanted.__name__}", start)
    return tuple(values)


def _constant(tokens: Tokens, written: Type) -> Any:
    kind, word, start = tokens.next
    if kind in _WORDS:
        return _WORDS[tokens.take(kind).text]
    if kind == STRING:
        return _string(tokens)
    if tokens.skip(NAME):
        is_dtype = written.unwrapped("OptionalType")[0].kind == "ScalarTypeType"
        known = {**DTYPE_CONSTANTS, **CONSTANTS} if is_dtype else CONSTANTS
        if word not in known:
            cure = f"; write {word.title()}" if word.title() in _WORDS else ""
            raise SchemaError(f"{word} is not a value{cure}", start)
        return known[word]
    sign = -1 if tokens.skip("-") else 1
    word = tokens.take(NUMBER, "a value").text
    if written.kind == "ComplexType" or "j" in word:
        return complex(0, sign * _float(word[:-1], start))
    if written.kind == "FloatType" or "." in word or "e" in word:
        return sign * _float(word, start)
    return leading_int(word, start, sign)


def leading_int(word: str, start: int, sign: int = 1) -> int:
    """As C's `stoll`, which ignores what follows the digits."""
    match = re.match(r"0*(\d{1,20})", word)
    if not match or not -(2**63) <= sign * int(match[1]) < 2**63:
        raise SchemaError("this is not an int of 64 bits", start)
    return sign * int(match[1])


def _float(word: str, start: int) -> float:
    """As C's `stod`, which refuses a number that is too large or too near to zero."""
    if match := re.match(HEXADECIMAL, word):
        digits = match[0].lower().partition("p")[0]
        try:
            value = float.fromhex(match[0])
        except OverflowError:
            value = float("inf")
    elif match := re.match(DECIMAL, word):
        digits, value = match[0].lower().partition("e")[0], float(match[0])
    else:
        raise SchemaError("a complex default is written as in 1j", start)
    if digits.strip("0.x") and not sys.float_info.min <= value <= sys.float_info.max:
        raise SchemaError("this number does not fit in a float", start)
    return value


def _string(tokens: Tokens) -> str | Default:
    _, word, start = tokens.take(STRING)

    def unescaped(match: re.Match[bytes]) -> bytes:
        if len(match[1]) == 3:
            return bytes([int(match[1], 8)])
        if match[1][0] not in _ESCAPED:
            raise SchemaError("this string has an escape that schemas lack", start)
        return bytes([_ESCAPED[match[1][0]]])

    quotes = 3 if word.startswith(word[0] * 3) else 1
    data = word[quotes:-quotes].encode(errors="surrogateescape")
    try:
        return _ESCAPE.sub(unescaped, data).decode()
    except UnicodeDecodeError:
        return Default.UNREADABLE
