"""Turns any name into a Python identifier."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Sequence

_KEYWORDS = (
    "False None True __debug__ and as assert async await break class continue def del "
    "elif else except finally for from global if import in is lambda nonlocal not or "
    "pass raise return try while with yield"
)
RESERVED = frozenset(_KEYWORDS.split())
"""Frozen here, so that output does not depend on the Python that runs gen-ops."""

# For the same reason, characters are judged by the one Unicode version every Python has.
_UNICODE = unicodedata.ucd_3_2_0
_NAME_CATEGORIES = frozenset(("Lu", "Ll", "Lt", "Lm", "Lo", "Nl", "Mn", "Mc", "Nd"))


def _in_names(character: str) -> bool:
    return (
        character == "_"
        or _UNICODE.category(character) in _NAME_CATEGORIES
        and f"a{character}".isidentifier()
    )


def identifier(text: str, prefix: str = "arg_") -> str:
    """`prefix` goes before a name that cannot start as it does."""
    if not (text.isascii() and text.isidentifier()):
        text = "".join(c if _in_names(c) else "_" for c in text)
        # Python compares names in this form, so two spellings would be one name.
        text = unicodedata.normalize("NFKC", text)
        if not text.isidentifier():
            text = prefix + text
    return f"{text}_" if text in RESERVED else text


def snake_case(name: str) -> str:
    """An underscore goes before an inner capital next to a lower-case letter."""
    letters = []
    for index, letter in enumerate(name):
        if index and letter.isupper():
            before, after = name[index - 1], name[index + 1 : index + 2]
            if (before.islower() or after.islower()) and _in_names(before):
                letters.append("_")
        letters.append(letter)
    return "".join(letters).lower()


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


def claim(name: str, taken: set[str]) -> str:
    """Adds `_` until the name is free, and takes it."""
    while name in taken:
        name += "_"
    taken.add(name)
    return name


def distinct(wanted: Sequence[str], usable: Iterable[str]) -> list[str]:
    """Makes the `usable` forms of names differ. Those that needed no change go first."""
    names = list(usable)
    keepers: dict[str, int] = {}
    for index in sorted(range(len(names)), key=lambda i: names[i] != wanted[i]):
        keepers.setdefault(names[index], index)
    taken = set(keepers)
    return [n if keepers[n] == i else claim(n, taken) for i, n in enumerate(names)]


def parameter_names(wanted: Sequence[str]) -> list[str]:
    return distinct(wanted, map(identifier, wanted))


def field_names(wanted: Sequence[str]) -> list[str]:
    """Like parameters, except that a named tuple forbids a leading underscore."""
    names = map(identifier, wanted)
    return distinct(wanted, (f"arg{n}" if n.startswith("_") else n for n in names))
