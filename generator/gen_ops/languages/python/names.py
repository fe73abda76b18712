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


def identifier(text: str, prefix: str = "arg_") -> str:
    """`prefix` goes before a name that cannot start as it does."""
    if not (text.isascii() and text.isidentifier()):
        text = as_word(text)
        if not text.isidentifier():
            text = prefix + text
    return f"{text}_" if text in RESERVED else text


def global_name(text: str) -> str:
    """An identifier for a function or module, clear of the names Python gives meaning to."""
    name = identifier(text, "op_")
    is_special = name[:2] == name[-2:] == "__" and name[-3:] != "___"
    return f"{name}_" if is_special else name


def function_name(endpoint: str, hidden: bool) -> str:
    name = identifier(snake_case(endpoint), "op_")
    return global_name(f"_{name}" if hidden else name)


def module_name(dotted: str) -> str:
    return ".".join(map(global_name, dotted.split(".")))


def result_name(endpoint: str, hidden: bool) -> str:
    words = identifier(endpoint, "Op").split("_")
    name = "".join(word[:1].upper() + word[1:] for word in words)
    return identifier(f"{'_' * hidden}{name}Result", "Op")


def parameter_names(wanted: Sequence[str]) -> list[str]:
    return distinct(wanted, map(identifier, wanted))


def field_names(wanted: Sequence[str]) -> list[str]:
    """Like parameters, except that a named tuple forbids a leading underscore."""
    names = map(identifier, wanted)
    return distinct(wanted, (f"arg{n}" if n.startswith("_") else n for n in names))
