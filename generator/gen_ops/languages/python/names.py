"""Turns any name into a Python identifier."""

from __future__ import annotations

from collections.abc import Sequence

from ...model.names import as_word, distinct, snake_case

_KEYWORDS = (
    "False None True __debug__ and as assert async await break class continue def del "
    "elif else except finally for from global if import in is lambda nonlocal not or "
    "pass raise return try while with yield"
)
RESERVED = frozenset(_KEYWORDS.split())
"""Frozen here, so that output does not depend on the Python that runs gen-ops."""


_ARITHMETIC = "add sub mul matmul truediv floordiv mod pow lshift rshift and xor or"


def _dunders(words: str, prefix: str = "") -> frozenset[str]:
    return frozenset(f"__{prefix}{word}__" for word in words.split())


REFLECTED = _dunders(f"{_ARITHMETIC} divmod", "r")
BINARY = _dunders(f"{_ARITHMETIC} divmod lt le eq ne gt ge") | _dunders(
    _ARITHMETIC, "i"
)
UNARY = _dunders(
    "neg pos abs invert bool int float complex index len trunc floor ceil iter reversed"
)
OPERATORS = (
    REFLECTED | BINARY | UNARY | _dunders("getitem setitem delitem contains call round")
)
CLASS_MACHINERY = _dunders(
    "init new del class slots dict doc module weakref hash getattr getattribute setattr "
    "delattr init_subclass class_getitem annotations qualname name"
)
"""These make a class what it is."""
_SPECIAL_NAMES = (
    OPERATORS
    | CLASS_MACHINERY
    | _dunders("all annotate builtins cached dir file loader package path spec wrapped")
    | _dunders("conditional_annotations lazy_modules repr str test version")
)


def identifier(text: str, prefix: str = "arg_") -> str:
    """`prefix` goes before a name that cannot start as it does."""
    if not (text.isascii() and text.isidentifier()):
        text = as_word(text)
        if not text.isidentifier():
            text = prefix + text
    return f"{text}_" if text in RESERVED else text


def is_python_name(name: str) -> bool:
    return identifier(name) == name


def is_dunder(name: str) -> bool:
    return name[:2] == name[-2:] == "__" and name[-3:] != "___"


def function_name(endpoint: str, hidden: bool, exact: bool = False) -> str:
    name = identifier(endpoint if exact else snake_case(endpoint), "op_")
    name = f"_{name}" if hidden else name
    return f"{name}_" if name in _SPECIAL_NAMES else name


def module_name(dotted: str) -> str:
    parts = (identifier(part, "op_") for part in dotted.split("."))
    return ".".join(f"{p}_" if is_dunder(p) else p for p in parts)


def class_name(text: str) -> str:
    words = identifier(text, "Op").split("_")
    return "".join(word[:1].upper() + word[1:] for word in words)


def result_name(endpoint: str, hidden: bool) -> str:
    name = class_name(endpoint)
    return identifier(f"_{name}Result" if hidden else f"{name}Result", "Op")


def parameter_names(wanted: Sequence[str]) -> list[str]:
    return distinct(wanted, map(identifier, wanted))


def field_names(wanted: Sequence[str]) -> list[str]:
    """Like parameters, except that a named tuple forbids a leading underscore."""
    names = map(identifier, wanted)
    return distinct(wanted, (f"arg{n}" if n.startswith("_") else n for n in names))
