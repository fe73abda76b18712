"""Reads the lists of a rule as texts, each with its place."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..diagnostics import Place, hint
from ..model import ChosenSize, RuleText
from . import values
from .nodes import Node

_IN_BRACKETS = re.compile(r"\[(.*)\]|\((.*)\)", re.DOTALL)
_LIMIT = "at_most"

SIZES_SCHEMA = {
    "type": "object",
    "additionalProperties": {
        "type": "object",
        "properties": {_LIMIT: {"type": ["string", "integer"]}},
        "required": [_LIMIT],
    },
}


def shape(node: Node) -> tuple[RuleText, ...]:
    if isinstance(node.value, list):
        return _rejoined(node.value)
    match = isinstance(node.value, str) and _IN_BRACKETS.fullmatch(node.value.strip())
    if not match:
        raise values.unexpected(node, "a list of sizes, such as [m, n]")
    return tuple(_split(_text(node), 1, len(match[0]) - 1))


def one_or_many(node: Node) -> tuple[RuleText, ...]:
    return _rejoined(node.value if isinstance(node.value, list) else [node])


def call(node: Node) -> RuleText:
    if not isinstance(node.value, str):
        raise values.unexpected(node, "a call, such as x = f_grad(grad(y), x)")
    return _text(node)


def chosen_sizes(node: Node) -> tuple[ChosenSize, ...]:
    if not isinstance(node.value, dict):
        raise values.unexpected(node, "a mapping, such as {k: {at_most: n}}")
    return tuple(
        ChosenSize(_text(node.keys[name]), _limit(entry))
        for name, entry in node.value.items()
    )


def _limit(entry: Node) -> RuleText:
    if not isinstance(entry.value, dict) or not entry.value:
        raise values.Invalid(entry, "a size needs its limit, such as {at_most: n}")
    for key in entry.value:
        if key != _LIMIT:
            near = hint(key, [_LIMIT], {"max": _LIMIT, "maximum": _LIMIT})
            raise values.Invalid(entry.keys[key], f"unknown key {key!r}{near}")
    return _text(entry.value[_LIMIT])


def _text(node: Node) -> RuleText:
    text = values.scalar(node, "an expression")
    column = node.column if node.plain else node.column + 1  # past the quote
    return RuleText(text, Place(node.source, node.line, column))


def _depth(text: str) -> int:
    return sum(map(text.count, "([")) - sum(map(text.count, ")]"))


def _rejoined(nodes: list[Node]) -> tuple[RuleText, ...]:
    """YAML splits `[min(m, n)]` at its comma, so an open bracket takes in the next item."""
    texts: list[RuleText] = []
    depth = 0
    for node, text in zip(nodes, map(_text, nodes)):
        if depth > 0:
            texts[-1] = RuleText(f"{texts[-1].text}, {text.text}", texts[-1].place)
        else:
            texts.append(text)
        depth = max(depth + _depth(text.text), 0) if node.plain else 0
    return tuple(texts)


def _split(whole: RuleText, start: int, end: int) -> Iterator[RuleText]:
    """The items between two offsets, parted by the commas that no bracket holds."""
    depth = 0
    for at, character in enumerate(whole.text[start:end] + ",", start):
        depth += _depth(character)
        if character == "," and (depth <= 0 or at == end):
            item = whole.text[start:at]
            if item.strip() or at < end:
                indent = len(item) - len(item.lstrip())
                yield RuleText(item.strip(), whole.at(start + indent))
            start = at + 1
