"""The types of attrs, as values. `str` prints one as `parse_attr_type` reads it."""

from __future__ import annotations

import builtins
import functools
import keyword
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

from .kinds import KINDS, NONE, Kind

_CALL = re.compile(r"(list|object)\s*\((.*)\)", re.DOTALL | re.IGNORECASE)
_SPELLINGS = {**KINDS, "graph": KINDS["func"], "none": NONE}
_MAX_BRACKETS = 32
_ANYTHING = ("object", "typing.Any")


@dataclass(frozen=True, slots=True)
class ListOf:
    item: AttrType

    def __str__(self) -> str:
        return f"list({self.item})"


@dataclass(frozen=True, slots=True)
class ObjectOf:
    """An instance of a class, which is named but never imported."""

    path: str

    def __str__(self) -> str:
        return f"object({self.path})"


@dataclass(frozen=True, slots=True)
class UnionOf:
    """Two or more members, none of which is a union."""

    members: tuple[AttrType, ...]

    def __str__(self) -> str:
        return " | ".join(map(str, self.members))


AttrType: TypeAlias = Kind | ListOf | ObjectOf | UnionOf


class UnknownKind(ValueError):
    """Its text is the word that names no kind."""


@functools.lru_cache(maxsize=1024)
def parse_attr_type(text: str) -> AttrType:
    """Reads any spelling of a type, or raises a ValueError that says what is wrong."""
    if text.count("(") > _MAX_BRACKETS:
        raise ValueError("it is nested too deeply")
    members = [_member(part.strip()) for part in _alternatives(text)]
    for index, member in enumerate(members):
        if member in members[:index]:
            raise ValueError(f"it names {member} twice")
    if members == [NONE]:
        raise ValueError("none belongs in a union, as in 'int | none'")
    return members[0] if len(members) == 1 else UnionOf(tuple(members))


def _alternatives(text: str) -> Iterator[str]:
    depth = start = 0
    for index, character in enumerate(text):
        depth += {"(": 1, ")": -1}.get(character, 0)
        if depth < 0:
            break
        if character == "|" and not depth:
            yield text[start:index]
            start = index + 1
    if depth:
        raise ValueError("its brackets do not match")
    yield text[start:]


def _member(text: str) -> AttrType:
    call = _CALL.fullmatch(text)
    if call is None:
        if text.lower() not in _SPELLINGS:
            raise UnknownKind(text)
        return _SPELLINGS[text.lower()]
    if call[1].lower() == "list":
        return ListOf(parse_attr_type(call[2]))
    path = call[2].strip()
    words = path.split(".")
    is_name = all(
        w.isidentifier() and w.isascii() and not keyword.iskeyword(w) for w in words
    )
    if not is_name or (
        len(words) == 1 and not isinstance(vars(builtins).get(path), type)
    ):
        raise ValueError(
            "object(...) takes a class with its module, as in pathlib.Path"
        )
    return ObjectOf(path)


def members_of(attr_type: AttrType) -> tuple[AttrType, ...]:
    return attr_type.members if isinstance(attr_type, UnionOf) else (attr_type,)


def leaves_of(attr_type: AttrType) -> list[Kind | ObjectOf]:
    """What a type is made of, through lists and unions."""
    if isinstance(attr_type, ListOf):
        return leaves_of(attr_type.item)
    if isinstance(attr_type, UnionOf):
        found = (leaf for member in attr_type.members for leaf in leaves_of(member))
        return list(dict.fromkeys(found))
    return [attr_type]


def kind_name(attr_type: AttrType) -> str:
    """Of a value, or of the innermost items of a list: a kind, `object` or `union`."""
    if isinstance(attr_type, ListOf):
        return kind_name(attr_type.item)
    if isinstance(attr_type, Kind):
        return attr_type.name
    return "object" if isinstance(attr_type, ObjectOf) else "union"


def gives_dtypes(attr_type: AttrType) -> bool:
    """Whether an input or output may take its dtype from an attr of this type."""
    item = attr_type.item if isinstance(attr_type, ListOf) else attr_type
    return item is KINDS["type"]


def noun_of(attr_type: AttrType) -> str:
    """A type in words, such as `an int or None`."""
    if isinstance(attr_type, ListOf):
        return f"a list, each item {noun_of(attr_type.item)}"
    if isinstance(attr_type, UnionOf):
        members = sorted(attr_type.members, key=lambda m: isinstance(m, ListOf))
        return " or ".join(map(noun_of, members))
    if isinstance(attr_type, ObjectOf):
        return "any object" if attr_type.path in _ANYTHING else f"a {attr_type.path}"
    return attr_type.noun
