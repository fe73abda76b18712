"""A file as a tree of code, directives and the branches of each `#if`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from ....diagnostics import failure
from .tokens import SPACE, Token, solid, spelled


class Code(NamedTuple):
    lines: list[list[Token]]


class Directive(NamedTuple):
    name: Token
    rest: list[Token]


class Branch(NamedTuple):
    head: Directive
    body: list[Node]


class Conditional(NamedTuple):
    branches: list[Branch]


Node = Code | Directive | Conditional


def outline(lines: Iterable[list[Token]]) -> list[Node]:
    top: list[Node] = []
    opened: list[Conditional] = []
    for line in lines:
        body = opened[-1].branches[-1].body if opened else top
        if line[0].value != "#":
            if body and isinstance(body[-1], Code):
                body[-1].lines.append(line)
            else:
                body.append(Code([line]))
        elif words := _trimmed(line[1:]):
            directive = Directive(words[0], _trimmed(words[1:]))
            name = directive.name.value
            if name in ("if", "ifdef", "ifndef"):
                opened.append(Conditional([Branch(directive, [])]))
                body.append(opened[-1])
            elif name not in ("elif", "elifdef", "elifndef", "else", "endif"):
                body.append(directive)
            elif not opened:
                raise failure(f"this #{name} has no #if", line[0].place)
            elif name == "endif":
                opened.pop()
            else:
                opened[-1].branches.append(Branch(directive, []))
    if opened:
        name = opened[-1].branches[0].head.name.value
        place = opened[-1].branches[0].head.name.place
        raise failure(f"this #{name} has no #endif", place)
    return top


def _trimmed(tokens: list[Token]) -> list[Token]:
    if tokens and tokens[0].type == SPACE:
        tokens = tokens[1:]
    return tokens[:-1] if tokens and tokens[-1].type == SPACE else tokens


def guarded(nodes: list[Node]) -> tuple[str, list[Node]] | None:
    """If an include guard is around a whole file, its macro and what is inside it."""
    nodes = [
        node
        for node in nodes
        if not (isinstance(node, Directive) and node.name.value == "pragma")
    ]
    match nodes:
        case [
            Conditional([Branch(head, [Directive(name, [macro, *value]), *_] as body)])
        ]:
            test = head.name.value + spelled(solid(head.rest))
            guard = macro.value
            tests = (f"ifndef{guard}", f"if!defined{guard}", f"if!defined({guard})")
            # With nothing else inside, it gives a default that a build may override.
            is_flag = spelled(value) in ("", " 1") and len(body) > 1
            if name.value == "define" and test in tests and is_flag:
                return guard, body
    return None
