"""A folder per language, each with a `language` in its `__init__.py`."""

import functools
import importlib
from collections.abc import Mapping
from pathlib import Path

from .language import Language


@functools.cache
def languages() -> Mapping[str, Language]:
    names = sorted(f.parent.name for f in Path(__file__).parent.glob("*/__init__.py"))
    return {n: importlib.import_module(f".{n}", __name__).language for n in names}
