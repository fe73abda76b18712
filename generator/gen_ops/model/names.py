"""Helpers on names that no language owns."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Sequence

# The one Unicode version that every Python has, so that names do not depend on which.
_UNICODE = unicodedata.ucd_3_2_0
_WORD_CATEGORIES = frozenset(("Lu", "Ll", "Lt", "Lm", "Lo", "Nl", "Mn", "Mc", "Nd"))


def is_word_character(character: str) -> bool:
    """Whether Unicode lets a character stand inside an identifier."""
    return (
        character == "_"
        or _UNICODE.category(character) in _WORD_CATEGORIES
        and f"a{character}".isidentifier()
    )


def as_word(text: str) -> str:
    """With `_` for each character that cannot stand inside an identifier."""
    text = "".join(c if is_word_character(c) else "_" for c in text)
    # Python compares names in this form, so two spellings would be one name.
    return unicodedata.normalize("NFKC", text)


def snake_case(name: str) -> str:
    """An underscore goes before an inner capital next to a lower-case letter."""
    letters = []
    for index, letter in enumerate(name):
        if index and letter.isupper():
            before, after = name[index - 1], name[index + 1 : index + 2]
            if (before.islower() or after.islower()) and is_word_character(before):
                letters.append("_")
        letters.append(letter)
    return "".join(letters).lower()


def overloaded_name(name: str, overload: str) -> str:
    """`sum` and `dim_IntList` give `sum_dim_int_list`."""
    words = overload.split("_") if overload else []
    return "_".join(map(snake_case, (name, *words)))


def claim(name: str, taken: set[str]) -> str:
    """Adds `_` until the name is free, and takes it."""
    while name in taken:
        name += "_"
    taken.add(name)
    return name


def distinct(wanted: Sequence[str], usable: Iterable[str]) -> list[str]:
    """Makes the `usable` forms of names differ. Those that needed no change go first."""
    names = list(usable)
    if len(set(names)) == len(names):
        return names
    keepers: dict[str, int] = {}
    for index in sorted(range(len(names)), key=lambda i: names[i] != wanted[i]):
        keepers.setdefault(names[index], index)
    taken = set(keepers)
    return [n if keepers[n] == i else claim(n, taken) for i, n in enumerate(names)]
