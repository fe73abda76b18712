"""Users' Markdown, parsed and written again so that every renderer reads it alike.

Renderers disagree on where code starts and ends, so nothing depends on their judgement:
code blocks get fences of our own, outside any list, and elsewhere `<` never survives.
"""

from __future__ import annotations

import itertools
import re
import textwrap
import urllib.parse
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from markdown_it.tree import SyntaxTreeNode

from ..model import escape_invisible
from . import prose
from .commonmark import parser

_SPECIAL = re.compile(r"[\\`<&\[{|~]|!$|(?<! )\*|\*(?! )|(?<![^\W_])_|_(?![^\W_])")
_ESCAPES = {"<": "&lt;", "&": "&amp;", **{c: "\\" + c for c in "\\[*_"}}
_STARTS_A_BLOCK = re.compile(r"^(\d*)([-+#>=:]|(?<=\d)[.)](?!\S))", re.MULTILINE)
_LANGUAGES = re.compile(r"python|c|cpp|c\+\+|json|yaml|shell|bash|text")
_CODE_BLOCKS = ("fence", "code_block")
_LISTS = ("bullet_list", "ordered_list")


class _Piece(NamedTuple):
    text: str
    is_code: bool = False


def code(text: str) -> str:
    text = escape_invisible(text).replace("\n", " ")
    if text.strip() and not re.search(r"[<|`]|\\$", text):
        return f"`{text}`"
    plain = re.sub(r"[^\w ,.=()/+-]|\b_|_\b", lambda m: f"&#{ord(m[0])};", text)
    return f"<code>{plain}</code>"


def fenced(language: str, text: str) -> str:
    text = escape_invisible(textwrap.dedent(text)).strip("\n")
    fence = "`" * max(2, *map(len, re.findall("`*", text))) + "`"
    return f"{fence}{language}\n{text}\n{fence}"


def block(text: str) -> str:
    """For the body of a page."""
    return "\n\n".join(piece.text for piece in _pieces(_parse(text)))


def cell(text: str) -> str:
    """For one cell of a table."""
    return "<br>".join(_rows(_parse(text)))


def _parse(text: str) -> list[SyntaxTreeNode]:
    source = _with_drawings_fenced(escape_invisible(text).expandtabs(4))
    return SyntaxTreeNode(parser(inline=True).parse(source)).children


def _with_drawings_fenced(text: str) -> str:
    """Markdown would run on lines that their author indented to give them a shape."""
    if "\n  " not in text:
        return text
    in_paragraphs, lines = prose.parsed_paragraph_lines(text), [""]
    for is_indented, run in itertools.groupby(
        enumerate(text.split("\n")),
        lambda pair: pair[0] in in_paragraphs and pair[1].startswith("  "),
    ):
        own = [line for _, line in run]
        margins = {len(line) - len(line.lstrip()) for line in own}
        is_drawing = is_indented and (len(margins) > 1 or lines[-1].endswith(":"))
        lines += [fenced("", "\n".join(own))] if is_drawing else own
    return "\n".join(lines)


def _inline(node: SyntaxTreeNode) -> str:
    if node.type == "text":
        return _SPECIAL.sub(
            lambda m: _ESCAPES.get(m[0], f"&#{ord(m[0])};"), node.content
        )
    if node.type == "code_inline":
        return code(re.sub(" +", " ", node.content).strip() or " ")
    if node.type in ("softbreak", "hardbreak"):
        return "\n" if node.type == "softbreak" else "<br>"
    inside = "".join(map(_inline, node.children))
    if node.type == "link":
        url = str(node.attrs["href"])
        is_paired = re.fullmatch(r"([^()]|\(\w*\))*", url) is not None
        safe = "/:?#=&%+,@()" if is_paired else "/:?#=&%+,@"
        return f"[{inside}]({urllib.parse.quote(url, safe)})"
    return (
        f"{node.markup}{inside}{node.markup}"
        if node.type in ("em", "strong")
        else inside
    )


def _line(node: SyntaxTreeNode) -> str:
    return _inline(node).replace("\n", " ")


def _code_of(node: SyntaxTreeNode) -> tuple[str, str]:
    """Its language and its text. A first word that is no language may be code."""
    info = node.info.strip()
    if not info or _LANGUAGES.fullmatch(info):
        return info, node.content
    return "", f"{info}\n{node.content}"


def _markers(node: SyntaxTreeNode) -> Iterator[tuple[str, SyntaxTreeNode]]:
    for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
        yield "- " if node.type == "bullet_list" else f"{number}. ", item


def _table(node: SyntaxTreeNode) -> list[list[str]]:
    rows = (row for part in node.children for row in part.children)
    return [[_line(entry) for entry in row.children] for row in rows]


def _pieces(nodes: Iterable[SyntaxTreeNode]) -> Iterator[_Piece]:
    for node in nodes:
        if node.type in _CODE_BLOCKS:
            yield _Piece(fenced(*_code_of(node)), is_code=True)
        elif node.type == "paragraph":
            text = _inline(node)
            yield _Piece(_STARTS_A_BLOCK.sub(lambda m: f"{m[1]}&#{ord(m[2])};", text))
        elif node.type == "heading" and (title := _line(node)):
            yield _Piece(f"**{title}**")  # it must not outrank the op's own
        elif node.type == "table":
            head, *rows = _table(node)
            lines = (f"| {' | '.join(r)} |" for r in (head, ["---"] * len(head), *rows))
            yield _Piece("\n".join(lines))
        elif node.type == "blockquote":
            yield from _within(node, "> ", "> ")
        elif node.type in _LISTS:
            yield from _list(node)


def _within(node: SyntaxTreeNode, first: str, later: str) -> list[_Piece]:
    """What a list item or quotation holds, up to any code block, which ends it."""
    pieces = list(_pieces(node.children))
    end = next((i for i, piece in enumerate(pieces) if piece.is_code), len(pieces))
    lines = "\n\n".join(piece.text for piece in pieces[:end]).split("\n")
    marked = [first + lines[0], *(later + line for line in lines[1:])]
    inside = _Piece("\n".join(line.rstrip() for line in marked))
    return [inside, *pieces[end:]] if end else pieces


def _list(node: SyntaxTreeNode) -> list[_Piece]:
    pieces: list[_Piece] = []
    is_open = False
    for marker, item in _markers(node):
        # Some renderers want four spaces before an item's later lines.
        own = _within(item, marker, " " * max(4, len(marker)))
        if own and is_open and not own[0].is_code:
            gap = "\n\n" if "\n\n" in pieces[-1].text else "\n"
            own[0] = _Piece(pieces.pop().text + gap + own[0].text)
        pieces += own
        is_open = bool(own) and not any(piece.is_code for piece in own)
    return pieces


def _rows(nodes: Iterable[SyntaxTreeNode]) -> Iterator[str]:
    for node in nodes:
        if node.type in _CODE_BLOCKS:
            lines = textwrap.dedent(_code_of(node)[1]).split("\n")
            yield from (code(line) for line in lines if line)
        elif node.type in ("paragraph", "heading"):
            yield _line(node)
        elif node.type == "table":
            yield from (" &#124; ".join(row) for row in _table(node))
        elif node.type in _LISTS:
            for marker, item in _markers(node):
                yield marker + "<br>".join(_rows(item.children))
        else:
            yield from _rows(node.children)
