"""Places views in templates."""

from __future__ import annotations

import difflib
import re
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path

import jinja2
from jinja2 import nodes

import gen_ops_templates

from ..diagnostics import GenOpsError, Place, Problems, Source, failure, hint, text_of

CUT = "\0"
"""Marks where a module parts into pieces. Views escape it in users' text."""

BUILT_IN_PREFIX = "gen_ops/"
_BUILT_IN_FOLDER = Path(gen_ops_templates.__file__).parent


def _whole_lines(text: str) -> str:
    """A block written on one line must not run into what follows it."""
    return text + "\n" * (text[-1:] not in ("", "\n"))


class Templates:
    """A language's built-in templates, which `pattern` matches, under the user's own."""

    def __init__(
        self,
        pattern: str,
        custom: Mapping[str, Source] | None = None,
        filters: Mapping[str, Callable[..., str]] | None = None,
    ) -> None:
        self._pattern = pattern
        self._custom = dict(custom or {})
        self._environment = jinja2.Environment(
            loader=jinja2.FunctionLoader(self._load),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            auto_reload=False,
        )
        self._environment.globals["cut"] = CUT
        self._environment.filters.update(filters or {}, lines=_whole_lines)
        self._check_custom()

    def _load(self, name: str) -> tuple[str, str, None] | None:
        if name in self._custom:
            return text_of(self._custom[name]), self._custom[name].name, None
        path = _BUILT_IN_FOLDER / name.removeprefix(BUILT_IN_PREFIX)
        return (path.read_text("utf-8"), str(path), None) if path.is_file() else None

    def _check_custom(self) -> None:
        """Jinja ignores a misnamed file or block in silence."""
        problems = Problems()
        built_in = sorted(path.name for path in _BUILT_IN_FOLDER.glob(self._pattern))
        trees = {}
        for name, source in self._custom.items():
            if name.endswith((".jinja", ".j2", ".jinja2")):
                try:
                    trees[name] = self._environment.parse(text_of(source))
                except jinja2.TemplateSyntaxError as error:
                    problems.error(Place(source, error.lineno), str(error.message))
        problems.raise_errors()
        mentioned = {
            c.value for tree in trees.values() for c in tree.find_all(nodes.Const)
        }
        for name, tree in trees.items():
            if name in built_in:
                self._check_blocks(name, tree, problems)
            # The languages of a project may share a folder of templates.
            elif name not in mentioned and not (_BUILT_IN_FOLDER / name).is_file():
                message = f"nothing uses a template of this name{hint(name, built_in)}"
                problems.error(Place(self._custom[name]), message)
        if self._custom and not trees:
            problems.error(
                None, f"the templates folder holds none of {', '.join(built_in)}"
            )
        problems.raise_errors()

    def _check_blocks(
        self, name: str, tree: nodes.Template, problems: Problems
    ) -> None:
        parent = tree.find(nodes.Extends)
        extended = getattr(parent and parent.template, "value", None)
        source = self._custom[name]
        if parent is not None and extended == name:
            message = (
                f"a template cannot extend itself; extend {BUILT_IN_PREFIX + name!r}"
            )
            problems.error(Place(source, parent.lineno), message)
        elif extended == BUILT_IN_PREFIX + name:
            blocks = self._environment.get_template(BUILT_IN_PREFIX + name).blocks
            known = [block for block in blocks if not block.startswith("_")]
            for block in tree.body:
                if isinstance(block, nodes.Block) and block.name not in known:
                    message = f"unknown block {block.name!r}{hint(block.name, known)}"
                    problems.error(Place(source, block.lineno), message)

    def render(self, name: str, **variables: object) -> str:
        try:
            return self._environment.get_template(name).render(variables)
        except GenOpsError:
            raise
        except Exception as error:
            if not self._custom:
                raise
            kind = "no such template: " * isinstance(error, jinja2.TemplateNotFound)
            raise failure(f"{kind}{error}", self._place_of(error)) from None

    def render_block(self, name: str, block: str, **variables: object) -> str:
        template = self._environment.get_template(name)
        return "".join(template.blocks[block](template.new_context(variables)))

    def _place_of(self, error: Exception) -> Place | None:
        by_file = {source.name: source for source in self._custom.values()}
        for frame in reversed(traceback.extract_tb(error.__traceback__)):
            if frame.filename in by_file:
                return Place(by_file[frame.filename], frame.lineno or 0)
        return None

    def likeliest_source(self, written: str) -> Place:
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
