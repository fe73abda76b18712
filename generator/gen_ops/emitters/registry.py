"""Finds an emitter by its style. Plug-ins are looked for only when a name is not built in."""

from __future__ import annotations

import functools
import importlib
from collections.abc import Mapping
from pathlib import Path

from ..diagnostics import hint
from ..engines.plug_ins import load_plug_in, plug_in_names
from .emitter import Emitter

_GROUP = "gen_ops.emitters"

DEFAULT_STYLES = {"cpp": "classes", "markdown": "reference", "python": "chain"}
"""By language."""


@functools.cache
def built_in_emitters() -> Mapping[str, Emitter]:
    names = sorted(f.parent.name for f in Path(__file__).parent.glob("*/__init__.py"))
    return {n: importlib.import_module(f".{n}", __package__).emitter for n in names}


def style_problem(style: str) -> str | None:
    """What is wrong with a value of `--style`, if anything."""
    if style in built_in_emitters() or style in plug_in_names(_GROUP):
        return None
    near = hint(style, [*built_in_emitters(), *plug_in_names(_GROUP)])
    return f"unknown style {style!r}{near}"


def language_problem(language: str) -> str | None:
    """What is wrong with a value of `--language` that comes with no style, if anything."""
    if language in DEFAULT_STYLES:
        return None
    near = hint(language, DEFAULT_STYLES, {"c++": "cpp", "py": "python"})
    return f"unknown language {language!r}{near}"


def find_emitter(style: str) -> Emitter:
    return built_in_emitters().get(style) or load_plug_in(_GROUP, style, Emitter)
