"""Makes rendered code a fixed point of black, running black only where it could matter.

Black takes ten times as long as everything else together, and views already lay code
out as it would.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ...diagnostics import failure
from ..language import Memo
from ..templates import CUT
from .style import DEFAULT_WIDTH

if TYPE_CHECKING:
    import black

_DOCSTRING = re.compile(r'^ *r?""".*?(?<!\\)"""$', re.MULTILINE | re.DOTALL)
# Black has its own ways with long lines, wide characters, escapes and quotes. It cannot
# break a line that is one string or one word, or the head of a definition.
_UNBREAKABLE = r' *(?:"[^"]*",?|\w+,|def \w+\()$'
_FORESEEN = ("line-length", "skip-string-normalization", "target-version")
"""Settings under which black still leaves the views' layout alone."""
_ESCAPE = re.compile(r"\\(?![nt])")


class Formatter:
    def __init__(self, settings: Mapping[str, Any], memo: Memo) -> None:
        self._settings = settings
        self._memo = memo
        self._width = settings.get("line-length", DEFAULT_WIDTH)
        self._overlong = re.compile(
            rf"^(?!{_UNBREAKABLE}).{{{self._width + 1}}}", re.MULTILINE
        )
        self._has_own_style = any(
            value for key, value in settings.items() if key not in _FORESEEN
        )
        if settings.get("target-version"):
            _ = self._mode  # an unknown version is an error, whether or not black runs

    def pieces(self, rendered: str) -> str:
        """Formats the output of the built-in templates."""
        return "\n\n".join(
            self.whole(piece) if self._is_doubtful(piece) else piece
            for piece in _split(rendered)
        )

    def custom(self, rendered: str) -> str:
        """Formats the output of users' templates; by piece, so an edit costs only one."""
        parts = _split(rendered)
        if all(_stands_alone(piece, piece is parts[0]) for piece in parts):
            return "\n\n".join(map(self.whole, parts))
        return self.whole(joined(rendered))

    def clean(self, code: str) -> str:
        """Formats code that black's default settings would leave alone."""
        is_default = self._width == DEFAULT_WIDTH and not self._has_own_style
        return code if is_default else self.whole(code)

    def _is_doubtful(self, piece: str) -> bool:
        code = _DOCSTRING.sub("", piece)
        if self._has_own_style or not code.isascii() or _ESCAPE.search(code):
            return True
        return self._overlong.search(code) is not None

    def whole(self, code: str) -> str:
        return self._memo.recall(f"black {code}", lambda: self._black(code))

    def _black(self, code: str) -> str:
        import black

        return black.format_str(code, mode=self._mode)

    @cached_property
    def _mode(self) -> black.Mode:
        import black
        from black.mode import Preview, TargetVersion

        option = self._settings.get
        try:
            versions = option("target-version") or ["py311"]
            return black.Mode(
                target_versions={TargetVersion[v.upper()] for v in versions},
                line_length=option("line-length", DEFAULT_WIDTH),
                string_normalization=not option("skip-string-normalization"),
                magic_trailing_comma=not option("skip-magic-trailing-comma"),
                preview=bool(option("preview")),
                unstable=bool(option("unstable")),
                enabled_features={
                    Preview[f] for f in option("enable-unstable-feature", ())
                },
            )
        except KeyError as error:
            raise failure(
                f"[tool.black]: this version of black does not know {error}"
            ) from None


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
