"""Parses a schema. It accepts what PyTorch's parser does, and gives the same result."""

from __future__ import annotations

from .defaults import leading_int, read_default
from .tokens import END, NAME, NUMBER, SchemaError, Tokens
from .types import items, read_alias, read_type
from .values import Argument, Schema, Type


def parse(text: str, namespace: str = "") -> Schema:
    """`namespace` is for a schema that names none. Raises `SchemaError`."""
    try:
        return _schema(text, namespace)
    except RecursionError:
        raise SchemaError("its types are nested too deeply", 0) from None


def _schema(text: str, namespace: str) -> Schema:
    tokens = Tokens(text)
    start, name = tokens.next.offset, tokens.take(NAME).text
    if tokens.skip(":"):
        tokens.take(":")
        namespace, name = name, tokens.take(NAME).text
    overload = ""
    if tokens.skip("."):
        _, overload, offset = tokens.take(NAME)
        if overload == "default" or overload.startswith("__"):
            raise SchemaError(f"an overload cannot be named {overload}", offset)
    # Elsewhere a misspelt type, such as `tensor`, is not taken for a type variable.
    has_variables = namespace in ("aten", "prim")
    arguments, takes_more = _arguments(tokens, has_variables)
    tokens.take("->")
    results, gives_more = _results(tokens, has_variables)
    tokens.take(END)
    _check_order(arguments, start)
    is_open = takes_more or gives_more
    return Schema(namespace, name, overload, tuple(arguments), tuple(results), is_open)


def _arguments(tokens: Tokens, has_variables: bool) -> tuple[list[Argument], bool]:
    """Also gives whether they end in `...`."""
    arguments: list[Argument] = []
    is_keyword_only = False
    for _ in items(tokens, "(", ")"):
        if tokens.next.kind == "...":
            if any(argument.has_default for argument in arguments):
                raise tokens.error("a schema with ... cannot have defaults")
            tokens.take("...")
            tokens.take(")")
            return arguments, True
        if tokens.skip("*"):
            is_keyword_only = True
            continue
        argument = _unnamed(tokens, has_variables)._replace(
            name=tokens.take(NAME).text, is_keyword_only=is_keyword_only
        )
        if tokens.skip("="):
            default = read_default(tokens, argument.type, argument.size)
            argument = argument._replace(default=default)
        arguments.append(argument)
    return arguments, False


def _results(tokens: Tokens, has_variables: bool) -> tuple[list[Argument], bool]:
    """Also gives whether they end in `...`."""
    if tokens.skip("..."):
        return [], True
    if tokens.next.kind != "(":
        return [_result(tokens, has_variables)], False
    results: list[Argument] = []
    for _ in items(tokens, "(", ")"):
        if tokens.skip("..."):
            tokens.take(")")
            return results, True
        results.append(_result(tokens, has_variables))
    return results, False


def _result(tokens: Tokens, has_variables: bool) -> Argument:
    result = _unnamed(tokens, has_variables)
    if tokens.next.kind == NAME:
        return result._replace(name=tokens.take(NAME).text)
    return result


def _unnamed(tokens: Tokens, has_variables: bool) -> Argument:
    """A type, which only here may be a list with a size."""
    found, is_written = read_type(tokens, has_variables)
    if not tokens.skip("["):
        return Argument("", found, None, is_written)
    _, word, offset = tokens.take(NUMBER, "] or a size")
    tokens.take("]")
    is_written = read_alias(tokens, is_written)
    found = Type("ListType", (found,))
    if tokens.skip("?"):
        found = Type("OptionalType", (found,))
    return Argument("", found, leading_int(word, offset), is_written)


def _check_order(arguments: list[Argument], start: int) -> None:
    """PyTorch makes an exception for lists."""
    follows_default = False
    for argument in arguments:
        is_exempt = argument.is_keyword_only or argument.type.kind == "ListType"
        if argument.has_default:
            follows_default = True
        elif follows_default and not is_exempt:
            reason = (
                f"Non-default positional argument {argument.name} follows a default"
            )
            raise SchemaError(reason, start)
