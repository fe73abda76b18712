"""Parses the type of an argument or a result."""

from __future__ import annotations

from collections.abc import Iterator

from ....diagnostics import hint
from .names import ENUMS, TYPES
from .tokens import NAME, SchemaError, Tokens
from .values import Type

_NONE = Type("NoneType")
_NUMBERS = (Type("IntType"), Type("FloatType"), Type("ComplexType"))
_KEYS = {"Any", "Bool", "Complex", "DeviceObj", "Float", "Int", "String", "Tensor"}
_MISTAKEN_FOR = {
    "double": "float",
    "int64_t": "int",
    "long": "int",
    "string": "str",
    "torch.tensor": "Tensor",
}


def items(tokens: Tokens, opening: str, closing: str) -> Iterator[None]:
    """Takes the brackets and commas of a list, and stops before each item."""
    tokens.take(opening)
    if tokens.next.kind != closing:
        yield
        while tokens.skip(","):
            yield
    tokens.take(closing)


def stored(written: Type) -> Type:
    """PyTorch stores enums and symbolic ints as ints."""
    if written.kind in ENUMS or written.kind == "SymIntType":
        return Type("IntType")
    return Type(written.kind, tuple(map(stored, written.parts)))


def read_alias(tokens: Tokens, otherwise: bool = False) -> bool:
    """Takes a mark such as `(a!)`, if there is one. Gives whether it says "written"."""
    if not tokens.skip("("):
        return tokens.skip("!") or otherwise
    _alias_sets(tokens)
    is_written = tokens.skip("!")
    if tokens.skip("->"):
        _alias_sets(tokens)
    tokens.take(")")
    return is_written


def _alias_sets(tokens: Tokens) -> None:
    has_wildcard = False
    while True:
        if tokens.skip("*"):
            has_wildcard = True
        elif not has_wildcard:
            tokens.take(NAME)
        if not tokens.skip("|"):
            return


def read_type(tokens: Tokens, has_variables: bool) -> tuple[Type, bool]:
    """Also gives whether the op writes to the value."""
    found, is_written = _base(tokens, has_variables)
    while True:
        if tokens.start_with("[", "]"):
            tokens.take("[")
            tokens.take("]")
            found = Type("ListType", (found,))
            is_written = read_alias(tokens, is_written)
        elif tokens.next.kind == "?":
            if found == _NONE:
                raise tokens.error("None cannot be optional")
            tokens.take("?")
            found = _optional(found)
        else:
            return found, is_written


def _base(tokens: Tokens, has_variables: bool) -> tuple[Type, bool]:
    def parts() -> tuple[Type, ...]:
        listed = items(tokens, "(", ")")
        return tuple(stored(read_type(tokens, has_variables)[0]) for _ in listed)

    word, start = tokens.next.text, tokens.next.offset
    if word == "(":
        return Type("TupleType", parts()), False
    if not (tokens.skip("None") or tokens.skip("NoneType")):
        tokens.take(NAME, "a type")
    if word in ("Await", "Future", "RRef"):
        if len(held := parts()) != 1:
            raise SchemaError(f"{word} takes one type", start)
        return Type(f"{word}Type", held), False
    if word == "Dict":
        if len(held := parts()) != 2 or held[0].kind.removesuffix("Type") not in _KEYS:
            raise SchemaError(
                "Dict takes a simple type for its keys, and a type", start
            )
        return Type("DictType", held), read_alias(tokens)
    if word == "Union":
        return _union(parts(), start), read_alias(tokens)
    while tokens.start_with(".", NAME):
        word += tokens.take(".").text + tokens.take(NAME).text
    # Only a running PyTorch knows which classes are registered, so any name will do.
    if word.startswith("__torch__.torch.classes.") and word.count(".") == 4:
        return Type("ClassType"), False
    if word in TYPES:
        return Type(TYPES[word]), read_alias(tokens)
    if has_variables and word[0].islower():
        return Type("VarType"), read_alias(tokens)
    near = hint(word, TYPES, _MISTAKEN_FOR)
    raise SchemaError(f"unknown type specifier {word!r}{near}", start)


def _members(whole: Type) -> Iterator[Type]:
    if whole.kind in ("OptionalType", "UnionType"):
        for part in whole.parts:
            yield from _members(part)
        if whole.kind == "OptionalType":
            yield _NONE
    elif whole.kind == "NumberType":
        yield from _NUMBERS
    else:
        yield whole


def _union(parts: tuple[Type, ...], start: int) -> Type:
    """PyTorch takes a union with a simpler spelling, such as `int?`, for that type."""
    members = set(_members(Type("UnionType", parts)))
    if len(members) < 2:
        raise SchemaError("Union takes two different types or more", start)
    if members == {*_NUMBERS, _NONE}:
        return Type("OptionalType", (Type("NumberType"),))
    if len(members) == 2 and _NONE in members:
        return Type("OptionalType", tuple(members - {_NONE}))
    return Type("UnionType", tuple(sorted(members)))


def _optional(inner: Type) -> Type:
    if inner.kind == "UnionType" and set(inner.parts) == set(_NUMBERS):
        inner = Type("NumberType")
    elif inner.kind in ("OptionalType", "UnionType"):
        first, *others = sorted(set(_members(inner)) - {_NONE})
        inner = Type("UnionType", (first, *others)) if others else first
    return Type("OptionalType", (inner,))
