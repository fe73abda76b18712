"""The Python templates, with the filters that lay their lines out as black would."""

from __future__ import annotations

import functools
from collections.abc import Mapping

from ...diagnostics import Source
from ..templates import Templates
from .layout import fit_brackets, fit_chain


def python_templates(width: int, custom: Mapping[str, Source]) -> Templates:
    filters = {
        "fit_brackets": functools.partial(fit_brackets, width=width),
        "fit_chain": functools.partial(fit_chain, width=width),
    }
    return Templates("*.py.jinja", custom, filters)


@functools.cache
def _built_in(width: int) -> Templates:
    return python_templates(width, {})


def part_of_function(block: str, function: object, width: int) -> str:
    """What one block of the built-in template writes, without its last line break."""
    text = _built_in(width).render_block("function.py.jinja", block, function=function)
    return text.rstrip("\n")
