"""Formats rendered code as black would, and runs black only where it could differ.

Black takes ten times as long as everything else together, and views already lay code
out as it would.
"""

from __future__ import annotations

import ast
import re

from ...languages.python.formatting import DEFAULT_WIDTH, black_mode
from ..emitter import Request
from ..templates import CUT

_DOCSTRING = re.compile(r'^ *r?""".*?(?<!\\)"""$', re.MULTILINE | re.DOTALL)
# Black has its own ways with long lines, wide characters, escapes and quotes. It cannot
# break a line that is one string or one word, or the head of a definition.
_UNBREAKABLE = re.compile(r' *(?:"[^"]*",?|\w+,|def \w+\()')
_PREDICTED = ("line-length", "skip-string-normalization", "target-version")
"""Settings under which black still leaves the views' layout alone."""
_ESCAPE = re.compile(r"\\(?![nt])")


class Formatter:
    def __init__(self, request: Request) -> None:
        settings = request.formatter_settings
        self._black = request.format_python
        self._width = settings.get("line-length", DEFAULT_WIDTH)
        self._has_own_style = any(
            value for key, value in settings.items() if key not in _PREDICTED
        )
        if settings.get("target-version"):
            # An unknown version is an error, whether or not black runs.
            black_mode(settings)

    def pieces(self, rendered: str) -> str:
        """Formats the output of the built-in templates."""
        return "\n\n".join(
            self._black(piece) if self._needs_black(piece) else piece
            for piece in _split(rendered)
        )

    def custom(self, rendered: str) -> str:
        """Formats the output of users' templates; by piece, so an edit costs only one."""
        parts = _split(rendered)
        if all(_stands_alone(piece, piece is parts[0]) for piece in parts):
            return "\n\n".join(map(self._black, parts))
        return self._black(joined(rendered))

    def clean(self, code: str) -> str:
        """Formats code that black's default settings would leave alone."""
        is_default = self._width == DEFAULT_WIDTH and not self._has_own_style
        return code if is_default else self._black(code)

    def _needs_black(self, piece: str) -> bool:
        # Docstrings do not count, but are slow to find, and most pieces pass with them.
        return self._has_own_style or (
            self._may_differ(piece) and self._may_differ(_DOCSTRING.sub("", piece))
        )

    def _may_differ(self, code: str) -> bool:
        if not code.isascii() or ("\\" in code and _ESCAPE.search(code)):
            return True
        overlong = [line for line in code.split("\n") if len(line) > self._width]
        return not all(map(_UNBREAKABLE.fullmatch, overlong))


def joined(rendered: str) -> str:
    return "\n\n".join(_split(rendered))


def _split(rendered: str) -> list[str]:
    return [piece.strip("\n") + "\n" for piece in rendered.split(CUT) if piece.strip()]


def _stands_alone(piece: str, is_first: bool) -> bool:
    """Whether black treats a piece as it would among the others, two blank lines apart."""
    try:
        body = ast.parse(piece).body
    except SyntaxError:
        return False
    # It has rules for the lines after imports and docstrings, and switches in comments.
    return (
        bool(body)
        and not isinstance(body[-1], (ast.Import, ast.ImportFrom, ast.Expr))
        and (is_first or not isinstance(body[0], ast.Expr))
        and re.search(r"# *(fmt|yapf):", piece) is None
    )
