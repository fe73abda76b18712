"""Turns any name into a C++ identifier. None starts with `_`, as the compiler's own do."""

from __future__ import annotations

from collections.abc import Container, Sequence

from ...diagnostics import Problems
from ...model.names import as_word
from ..language import Job
from .reserved import GLOBALS, is_reserved

ATTRS = "Attrs"
# The code names these without a leading `::`, so no namespace of ours may hide them.
_UNQUALIFIED_NAMESPACES = ("absl", "std")
_LIBRARY_NAMESPACES = ("Eigen", "google", "tensorflow", "tsl", "xla")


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
    name = as_word(name + _camel_case(overload)) + "_" * word.startswith("_")
    return free(name, (ATTRS,))


def module_name(dotted: str) -> str:
    return ".".join(map(as_word, dotted.split(".")))


def _namespace_part(text: str, is_outermost: bool) -> str:
    taken = {*_UNQUALIFIED_NAMESPACES, *(GLOBALS if is_outermost else ())}
    return free(variable(text, "ops"), taken)


def namespace_of(job: Job, problems: Problems) -> str:
    """The folder's name is made to fit. One that the user wrote is never changed."""
    given: str | None = job.options.get("namespace")
    if given is None:
        return free(_namespace_part(job.folder_name, True), _LIBRARY_NAMESPACES)
    parts = given.removeprefix("::").replace(".", "::").split("::")
    usable = "::".join(_namespace_part(p, not i) for i, p in enumerate(parts))
    if usable != given.removeprefix("::"):
        problems.error(
            job.places.get("namespace"),
            f"C++ cannot have the namespace {given!r}; use one such as {usable!r}",
        )
    return usable
