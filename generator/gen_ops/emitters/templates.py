"""Places views in templates."""

from __future__ import annotations

import ast
import difflib
import re
import traceback
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import jinja2

from ..diagnostics import GenOpsError, Place, Source, failure, text_of
from .template_checks import BUILT_IN_PREFIX, check_templates

CUT = "\0"
"""Marks where a module parts into pieces. Views escape it in users' text."""


def _whole_lines(text: str) -> str:
    """A block written on one line must not run into what follows it."""
    return text if not text or text.endswith("\n") else f"{text}\n"


class Templates:
    """The templates in an emitter's `folder`, under the user's own."""

    def __init__(self, folder: Path | None, custom: Mapping[str, Source]) -> None:
        self._folder = folder
        self._custom = dict(custom)
        self._is_checked = False
        self._environment = jinja2.Environment(
            loader=jinja2.FunctionLoader(self._load),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            auto_reload=False,
        )
        self._environment.globals["cut"] = CUT
        self.filters: dict[str, Callable[..., Any]] = self._environment.filters
        self.filters["lines"] = _whole_lines

    @cached_property
    def _built_in(self) -> dict[str, Path]:
        paths = sorted(self._folder.glob("*.jinja")) if self._folder else ()
        return {path.name: path for path in paths}

    def _load(self, name: str) -> tuple[str, str, None] | None:
        """Only these two folders are read, so that the cache and a depfile miss no file."""
        if name in self._custom:
            return text_of(self._custom[name]), self._custom[name].name, None
        path = self._built_in.get(name.removeprefix(BUILT_IN_PREFIX))
        return (path.read_text("utf-8"), str(path), None) if path else None

    def render(self, name: str, **variables: object) -> str:
        if self._custom and not self._is_checked:
            check_templates(self._environment, self._custom, self._built_in)
            self._is_checked = True
        try:
            return self._environment.get_template(name).render(variables)
        except GenOpsError:
            raise
        except Exception as error:
            if not self._custom:
                raise
            message = str(error)
            if isinstance(error, jinja2.TemplateNotFound):
                message = f"no such template in the templates folder: {error}"
            raise failure(message, self._place_of(error)) from None

    def render_block(self, name: str, block: str, **variables: object) -> str:
        template = self._environment.get_template(name)
        return "".join(template.blocks[block](template.new_context(variables)))

    def _place_of(self, error: Exception) -> Place | None:
        by_file = {source.name: source for source in self._custom.values()}
        for frame in reversed(traceback.extract_tb(error.__traceback__)):
            if frame.filename in by_file:
                return Place(by_file[frame.filename], frame.lineno or 0)
        return None

    def check_python(self, path: str, code: str) -> None:
        """Raises, with a place in the user's templates, if they have made invalid code."""
        try:
            compile(ast.parse(code), path, "exec", dont_inherit=True)
        except SyntaxError as error:
            written = Place(Source(path, code.encode()), error.lineno or 0).text.strip()
            message = f"this makes {path} invalid Python ({error.msg}) near: {written}"
            raise failure(message, self._likeliest_source(written)) from None

    def _likeliest_source(self, written: str) -> Place:
        """The line of a user's template that a line of output most resembles."""

        def likeness(place: Place) -> float:
            literal = re.sub(r"\{[{%].*?[%}]\}", "", place.text).strip()
            return difflib.SequenceMatcher(None, literal, written).ratio()

        candidates = [
            Place(source, number)
            for source in self._custom.values()
            for number in range(1, len(source.lines) + 1)
        ]
        return max(candidates, key=likeness)
