"""The order of an op's inputs and attrs, written as Python writes a signature."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple


class Passing(IntEnum):
    """How an argument is given, in the order in which the ways may follow each other."""

    POSITION = 0
    EITHER = 1
    STARRED = 2
    KEYWORD = 3

    def marks_after(self, before: Passing) -> list[str]:
        """The `/` and `*` that a signature needs between two parameters."""
        marks = []
        if before is Passing.POSITION and self is not before:
            marks.append("/")
        if self is Passing.KEYWORD and before < Passing.STARRED:
            marks.append("*")
        return marks

    def declared(self, name: str) -> str:
        """The name as a signature writes it."""
        return f"*{name}" if self is Passing.STARRED else name

    def argument(self, parameter: str, value: str) -> str:
        """A value as a call writes it."""
        return (
            f"{parameter}={value}" if self is Passing.KEYWORD else self.declared(value)
        )


class Slot(NamedTuple):
    name: str
    passing: Passing


@dataclass(frozen=True, slots=True)
class Layout:
    slots: tuple[Slot, ...]

    def words(self) -> list[str]:
        """The names, with `/` and `*` among them."""
        words = []
        before = Passing.EITHER
        for name, passing in self.slots:
            words += [*passing.marks_after(before), passing.declared(name)]
            before = passing
        return [*words, "/"] if before is Passing.POSITION else words

    def __str__(self) -> str:
        return f"({', '.join(self.words())})"


def parse_layout(text: str) -> Layout:
    """Reads `(x, /, min, *, out)`. The ValueError says why Python would refuse it."""
    inside = text.strip()
    if inside.startswith("(") != inside.endswith(")"):
        raise ValueError("it must be one list in brackets, as in (x, /, axis, *, out)")
    inside = inside.removeprefix("(").removesuffix(")").strip().removesuffix(",")
    words = [word.strip() for word in inside.split(",")] if inside else []
    slots: list[Slot] = []
    passing = Passing.EITHER
    for index, word in enumerate(words):
        if not word:
            raise ValueError("a name is missing between two commas")
        if word.startswith("**"):
            raise ValueError(f"{word} is not possible; list each attr by its name")
        if word == "/":
            if passing is Passing.KEYWORD:
                raise ValueError("the / must come before the *")
            if not slots or "/" in words[:index]:
                raise ValueError("the / may stand once, after at least one name")
            slots = [Slot(name, Passing.POSITION) for name, _ in slots]
        elif word.startswith("*"):
            if passing is Passing.KEYWORD:
                raise ValueError(
                    "it may have only one *, whether bare or before a name"
                )
            if word != "*":
                slots.append(Slot(word[1:].strip(), Passing.STARRED))
            elif index == len(words) - 1:
                raise ValueError("a name must follow the bare *; remove the *")
            passing = Passing.KEYWORD
        else:
            slots.append(Slot(word, passing))
    return Layout(tuple(slots))
