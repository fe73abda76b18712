"""What the built-in emitters share."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gen_ops_templates

from ..engines.engine import Option
from ..languages.python import HEADER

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
OPS_FROM = Option(
    name="ops-from",
    metavar="MODULE:NAME",
    help="import the namespace of the ops, in place of naming it in torch.ops",
)

ONE_FILE_HEADER = f"{HEADER} Run gen-ops again instead."
"""It differs from a package's header, so that a package leaves such a file in it alone."""


def lazily(module: str, function: str) -> Callable[..., Any]:
    """Every run loads every built-in emitter, so each imports its code only when needed."""
    return lambda *given: getattr(importlib.import_module(module), function)(*given)
