"""The Python templates, with the filters that lay their lines out as black would."""

from __future__ import annotations

import functools
from collections.abc import Callable

from ...languages.python.layout import fit_brackets, fit_chain
from ..built_in import TEMPLATES
from ..templates import Templates


def layout_filters(width: int) -> dict[str, Callable[[str], str]]:
    return {
        "fit_brackets": functools.partial(fit_brackets, width=width),
        "fit_chain": functools.partial(fit_chain, width=width),
    }


@functools.cache
def _built_in(width: int) -> Templates:
    templates = Templates(TEMPLATES, {})
    templates.filters.update(layout_filters(width))
    return templates


def part_of_function(block: str, function: object, width: int) -> str:
    """What one block of the built-in template writes, without its last line break."""
    text = _built_in(width).render_block("function.py.jinja", block, function=function)
    return text.rstrip("\n")
