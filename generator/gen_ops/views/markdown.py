"""Users' Markdown, rewritten so that no renderer finds HTML in it or loses a table.

Renderers disagree on where code starts and ends, so nothing depends on their judgement:
code blocks get fences of our own, and elsewhere `<` never survives.
"""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator

from .literals import escape_invisible
from .prose import FENCE

_INLINE = re.compile(
    r"(?<!`)(?P<ticks>`+)(?!`)(?P<code>.+?)(?<!`)(?P=ticks)(?!`)"
    r"|\[(?P<label>[^][]+)\]\((?P<url>https?://(?:[\w\-./:?#=&%~+,@]|\(\w*\))+)\)"
    r"|\\[*_#]|[\\`<&\[{]|!(?=\[)"
)
_ESCAPES = {"<": "&lt;", "&": "&amp;", "\\": "\\\\", "[": "\\["}
_ITEM = re.compile(r"\s*([-*+]|\d+[.)])\s")
_HEADING = re.compile(r"\s*#+\s+(.*?)[\s#]*$")
_RULE = re.compile(r"\s*(-+|=+)$")
_LANGUAGES = re.compile(r"python|c|cpp|c\+\+|json|yaml|shell|bash|text")

_Block = tuple[str | None, list[str]]
"""A code block's language, or None for other text, and its lines."""


def code(text: str) -> str:
    text = escape_invisible(text).replace("\n", " ")
    if text.strip() and not re.search(r"[<|`]|\\$", text):
        return f"`{text}`"
    plain = re.sub(r"[^\w ,.=()/+-]|\b_|_\b", lambda m: f"&#{ord(m[0])};", text)
    return f"<code>{plain}</code>"


def _inline(line: str) -> str:
    def rewrite(match: re.Match[str]) -> str:
        if match["code"]:
            return code(match["code"].strip() or " ")
        if match["url"]:
            return f"[{_inline(match['label'])}]({match['url']})"
        if len(match[0]) > 1:
            return match[0]
        return _ESCAPES.get(match[0], f"&#{ord(match[0])};")

    return _INLINE.sub(rewrite, escape_invisible(line))


def _blocks(text: str) -> Iterator[_Block]:
    lines = text.expandtabs(4).split("\n")
    start, in_list = 0, False
    while start < len(lines):
        line, end = lines[start], start + 1
        if opening := FENCE.match(line):
            while end < len(lines) and not lines[end].strip().startswith(opening[1]):
                end += 1
            language = line[opening.end() :].strip()
            known = _LANGUAGES.fullmatch(language)
            body = lines[start + 1 : end]
            yield (
                (language, body) if known else ("", [language] * bool(language) + body)
            )
            end += 1
        elif line.startswith("    ") and not in_list and not _ITEM.match(line):
            while end < len(lines) and not lines[end][:4].strip():
                end += 1
            yield "", lines[start:end]
        elif line:
            while end < len(lines) and lines[end] and not FENCE.match(lines[end]):
                end += 1
            block = lines[start:end]
            in_list = any(map(_ITEM.match, block)) or (in_list and line[0] == " ")
            yield ("python" if line.lstrip().startswith(">>>") else None), block
        start = end


def _code_lines(lines: list[str]) -> list[str]:
    return escape_invisible(textwrap.dedent("\n".join(lines))).strip("\n").split("\n")


def fenced(language: str, lines: list[str]) -> str:
    text = "\n".join(_code_lines(lines))
    fence = "`" * max(2, *map(len, re.findall("`*", text))) + "`"
    return f"{fence}{language}\n{text}\n{fence}"


def _with_whole_spans(lines: list[str]) -> list[str]:
    """Joins the lines over which a code span runs."""
    joined: list[str] = []
    for line in lines:
        if joined and joined[-1].count("`") % 2 and not _ITEM.match(line):
            joined[-1] += " " + line.strip()
        else:
            joined.append(line)
    return joined


def _prose(lines: list[str]) -> str:
    rows: list[str] = []
    in_block = False
    for line in _with_whole_spans(textwrap.dedent("\n".join(lines)).split("\n")):
        if heading := _HEADING.match(line):  # it must not outrank the op's own
            rows += ["", f"**{_inline(heading[1])}**", ""]
        elif not _RULE.match(line):
            if not in_block and (_ITEM.match(line) or line.startswith("|")):
                in_block = True
                rows.append("")  # some renderers start a list or table only after one
            rows.append(re.sub(r"^(\s*)#", r"\1\\#", _inline(line)))
    return "\n".join(rows).strip("\n")


def block(text: str) -> str:
    """For the body of a page."""
    return "\n\n".join(
        _prose(lines) if language is None else fenced(language, lines)
        for language, lines in _blocks(text)
    )


def cell(text: str) -> str:
    """For one cell of a table."""
    parts: list[str] = []
    for language, lines in _blocks(text):
        if language is not None:
            parts += [code(line) for line in _code_lines(lines) if line]
            continue
        joined = "".join(
            ("\n" if _ITEM.match(line) or line.startswith("|") else " ") + line.strip()
            for line in lines
        )
        parts += [_inline(row) for row in joined.strip().split("\n")]
    return "<br>".join(parts).replace("|", "&#124;")
