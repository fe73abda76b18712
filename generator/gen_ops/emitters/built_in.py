"""What the built-in emitters share."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gen_ops_templates

from ..engines.engine import Option
from .emitter import Request

TEMPLATES = Path(gen_ops_templates.__file__).parent

LIBRARIES = Option(
    name="libraries",
    flag="--library",
    many=True,
    metavar="SO",
    help="an op library to load, relative to the generated code",
)
POSITIONAL_ATTRS = Option(
    name="positional-attrs", type=bool, help="let callers give attrs by position"
)


def lazily(module: str, function: str) -> Callable[[Request], Any]:
    """Every run loads every built-in emitter, so each imports its code only when needed."""
    return lambda request: getattr(importlib.import_module(module), function)(request)
