"""Finds the parts of an OpList that the installed TensorFlow is too old to know."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from google.protobuf.message import Message
from google.protobuf.unknown_fields import UnknownFieldSet

NO_SUCH_VALUE = -1
"""Stands in for an enum's unknown name, as its unknown number would in a binary file."""

_TOKEN = re.compile(r"""#.*|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[\w.+-]+|\S""")
_CLOSERS = {"{": "}", "<": ">", "[": "]"}


class Unknown(NamedTuple):
    path: tuple[str, ...]
    """The fields of the op that lead to it."""
    what: str

    @property
    def is_vital(self) -> bool:
        """Whether the op would mean something else without it."""
        if "allowed_values" in self.path:
            return self.path[-1] != "type"
        is_dtype = self.path in (("input_arg", "type"), ("output_arg", "type"))
        return is_dtype or "default_value" in self.path


Unknowns = dict[int | None, list[Unknown]]
"""By the op's position in its list; under None, those of the list itself."""


def in_binary(op_list: Any) -> Unknowns:
    found: Unknowns = {None: _own_fields(op_list, ())}
    for index, op_def in enumerate(op_list.op):
        bare = type(op_def)()
        bare.CopyFrom(op_def)
        bare.DiscardUnknownFields()
        if bare.ByteSize() != op_def.ByteSize():
            found[index] = list(_all_fields(op_def, ()))
    return found


def _own_fields(message: Any, path: tuple[str, ...]) -> list[Unknown]:
    fields: Any = UnknownFieldSet(message)
    owner = message.DESCRIPTOR.name
    return [Unknown(path, f"field {f.field_number} of {owner}") for f in fields]


def _all_fields(message: Any, path: tuple[str, ...]) -> Iterator[Unknown]:
    yield from _own_fields(message, path)
    for field, value in message.ListFields():
        if field.message_type and not field.message_type.GetOptions().map_entry:
            for item in [value] if isinstance(value, Message) else value:
                yield from _all_fields(item, (*path, field.name))


def in_text(text: str, descriptor: Any) -> tuple[str, Unknowns]:
    """Also gives the text without them. Its syntax is still the parser's to judge."""
    scan = _Scan(text)
    try:
        scan.fields(descriptor, (), "")
    except (IndexError, ValueError, RecursionError):
        pass  # the parser will say what is wrong, and where
    pieces: list[str] = []
    done = 0
    for start, end, replacement in scan.edits:
        # Blanks keep the places of later errors.
        blank = re.sub(r".", " ", text[start + len(replacement) : end])
        pieces += text[done:start], replacement, blank
        done = end
    return "".join(pieces) + text[done:], scan.found


class _Scan:
    """Walks text format beside the descriptors of its messages."""

    def __init__(self, text: str) -> None:
        self.found: Unknowns = {}
        self.edits: list[tuple[int, int, str]] = []
        self._tokens = [t for t in _TOKEN.finditer(text) if t[0][0] != "#"]
        self._at = 0
        self._op = -1

    def _peek(self) -> str:
        return self._tokens[self._at][0] if self._at < len(self._tokens) else ""

    def _take(self) -> re.Match[str]:
        self._at += 1
        return self._tokens[self._at - 1]

    def _skip(self, *words: str) -> bool:
        is_there = self._peek() in words
        if is_there:
            self._at += 1
        return is_there

    def fields(self, descriptor: Any, path: tuple[str, ...], closer: str) -> None:
        """`descriptor` is None inside an unknown field."""
        while not self._skip(closer):
            name = self._take()
            field = descriptor and descriptor.fields_by_name.get(name[0])
            has_value = self._skip(":") or self._peek() in _CLOSERS
            if not has_value or not name[0].isidentifier():
                raise ValueError("not a field")
            self._value(field, (*path, name[0]))
            self._skip(",", ";")
            if descriptor and not field:
                self._note(path, f"field {name[0]} of {descriptor.name}")
                self.edits.append((name.start(), self._tokens[self._at - 1].end(), ""))

    def _value(self, field: Any, path: tuple[str, ...]) -> None:
        token = self._take()
        word = token[0]
        if word == "[":
            while not self._skip("]"):
                self._value(field, path)
                self._skip(",")
        elif word in _CLOSERS:
            if path == ("op",):
                self._op += 1
            self.fields(field and field.message_type, path, _CLOSERS[word])
        elif word[0] in "\"'":
            while self._peek().startswith(('"', "'")):
                self._take()
        elif field and field.enum_type:
            self._enum(field.enum_type, token, path)

    def _enum(self, enum: Any, token: re.Match[str], path: tuple[str, ...]) -> None:
        if token[0].isidentifier() and token[0] not in enum.values_by_name:
            noun = "dtype" if enum.name == "DataType" else enum.name
            self._note(path, f"{noun} {token[0]}")
            self.edits.append((*token.span(), str(NO_SUCH_VALUE)))

    def _note(self, path: tuple[str, ...], what: str) -> None:
        unknown = Unknown(path[1:], what)
        self.found.setdefault(self._op if path else None, []).append(unknown)
