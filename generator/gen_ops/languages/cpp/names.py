"""Turns any name into a C++ identifier. None starts with `_`, as the compiler's own do."""

from __future__ import annotations

from collections.abc import Container, Sequence

from ...model.names import as_word
from .reserved import is_reserved

ATTRS = "Attrs"


def free(name: str, taken: Container[str] = ()) -> str:
    while name in taken or is_reserved(name):
        name += "_"
    return name


def claim_all(
    wanted: Sequence[str], usable: Sequence[str], taken: set[str]
) -> list[str]:
    """Frees and takes each `usable` name. Those that need no change choose first."""
    names = list(usable)
    changed = [free(name, taken) != want for name, want in zip(usable, wanted)]
    for index in sorted(range(len(names)), key=changed.__getitem__):
        names[index] = free(names[index], taken)
        taken.add(names[index])
    return names


def _starts_well(word: str) -> bool:
    return word.isidentifier() and word[0] != "_"


def variable(text: str, prefix: str = "arg") -> str:
    word = as_word(text)
    return word if _starts_well(word) else f"{prefix}_{word.lstrip('_')}"


def _camel_case(text: str) -> str:
    return as_word("".join(w[:1].upper() + w[1:] for w in as_word(text).split("_")))


def setter(text: str, prefix: str = "Arg") -> str:
    name = _camel_case(text)
    return name if _starts_well(name) else as_word(prefix + name)


def class_name(text: str, overload: str = "") -> str:
    """A name that has its capital keeps its form, as in TensorFlow: `Lab_Span`."""
    word = as_word(text)
    name = word if word[0].isupper() and _starts_well(word) else setter(word, "Op")
    name = as_word(name + _camel_case(overload))
    return free(f"{name}_" if word.startswith("_") else name, (ATTRS,))


def exact_class_name(text: str) -> str:
    return free(variable(text, "Op"), (ATTRS,))


def module_name(dotted: str) -> str:
    return ".".join(map(as_word, dotted.split(".")))
