"""Breaks the long lines of generated code, as Google's C++ style does."""

from __future__ import annotations

import re
from collections.abc import Iterator

WIDTH = 80
_CONTINUATION = 4
_STRING = r'"(?:[^"\\]|\\.)*"'
_TOKEN = re.compile(rf"{_STRING}|->|\(\)|{{}}|[(){{}}<>]|, | && ")
_STRING_AND_REST = re.compile(rf"({_STRING})([^\"]*)")
_CHARACTER = re.compile(r"\\[0-7]{3}|\\.|.")
_SHORT_FUNCTION = re.compile(r"( *)(.* \{) (return .*;) \}")
_ASSIGNMENT = re.compile(r'([^"({]* =) (.*)')
# A constructor after its class, or a variable after its type.
_HALVES = re.compile(r"(\w+::(?=\w+\()|[\w:<> ]+[\w>&] (?=\w+(?:[,;)]| =)))(.*)")


def fit(code: str) -> str:
    """The filter for templates, which write each statement on one line."""
    return "\n".join(piece for line in code.split("\n") for piece in _fitted(line))


def _fitted(line: str) -> list[str]:
    if len(line) <= WIDTH or line.lstrip().startswith(("//", "#")):
        return [line]
    if function := _SHORT_FUNCTION.fullmatch(line):
        margin, head, body = function.groups()
        return [*_fitted(margin + head), *_fitted(f"{margin}  {body}"), margin + "}"]
    code = line.lstrip()
    return _broken(code, len(line) - len(code))


def _broken(code: str, column: int) -> list[str]:
    """The first layout that fits, or else the narrowest."""
    tried = []
    for lines in _layouts(code, column):
        if max(map(len, lines)) <= WIDTH:
            return lines
        tried.append(lines)
    return min(tried, key=lambda lines: max(map(len, lines)))


def _layouts(code: str, column: int) -> Iterator[list[str]]:
    margin, deeper = " " * column, column + _CONTINUATION
    yield [margin + code]
    if string := _STRING_AND_REST.fullmatch(code):
        yield _split_string(string[1], string[2], margin)
        return
    assignment = _ASSIGNMENT.fullmatch(code)
    if assignment and not assignment[2].startswith("{"):
        yield [margin + assignment[1], *_broken(assignment[2], deeper)]
    elif bracket := _first_bracket(code):
        head, items = bracket
        start, hanging = column + len(head), [margin + head, *_packed(items, deeper)]
        if start + max(map(len, items)) <= WIDTH:
            first, *rest = _packed(items, start)
            if len(rest) <= len(hanging):  # lining up is worth one more line
                yield [margin + head + first.lstrip(), *rest]
        yield hanging
    if halves := _HALVES.fullmatch(code):
        yield [margin + halves[1].rstrip(), *_broken(halves[2], deeper)]


def _first_bracket(code: str) -> tuple[str, list[str]] | None:
    """The code up to its first bracket with something in it, and the items after that."""
    cuts: list[int] = []
    depth = 0
    for token in _TOKEN.finditer(code):
        text = token[0]
        if not cuts and text not in ("(", "{"):
            continue
        if text in ("(", "{", "<"):
            depth += 1
        elif text in (")", "}", ">"):
            depth -= 1
        if not cuts or (depth == 1 and text in (", ", " && ")):
            cuts.append(token.end())
        if not depth:
            ends = [*cuts[1:], len(code)]
            return code[: cuts[0]], [code[a:b].rstrip() for a, b in zip(cuts, ends)]
    return None


def _packed(items: list[str], column: int) -> list[str]:
    """As many items on each line as fit."""
    lines: list[str] = []
    has_room = False
    for item in items:
        if has_room and len(lines[-1]) + len(item) < WIDTH:
            lines[-1] += f" {item}"
        else:
            own = _broken(item, column)
            lines += own
            has_room = len(own) == 1
    return lines


def _split_string(literal: str, rest: str, margin: str) -> list[str]:
    """The compiler joins the pieces again. They end at spaces where they can."""
    room = WIDTH - len(margin) - len(rest) - 2
    pieces = [""]
    for word in re.split(r"(?<= )", literal[1:-1]):
        for part in [word] if len(word) <= room else _CHARACTER.findall(word):
            if pieces[-1] and len(pieces[-1]) + len(part) > room:
                pieces.append("")
            pieces[-1] += part
    *first, last = (f'{margin}"{piece}"' for piece in pieces)
    return [*first, last + rest]
