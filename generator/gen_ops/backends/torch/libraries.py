"""Loads compiled op libraries."""

from __future__ import annotations

import sys
from importlib.machinery import EXTENSION_SUFFIXES

import torch

from ..libraries import is_loaded


def load_library(path: str) -> None:
    """Skips a second copy of a loaded library, on which PyTorch would abort the process."""
    if is_loaded(path, _loaded_files()):
        return
    try:
        torch.ops.load_library(path)  # type: ignore[no-untyped-call, unused-ignore]
    except OSError as error:
        cause = str(error.__cause__ or error)
        if "undefined symbol" in cause:
            cause += (
                ". It may have been built against another PyTorch version or C++ ABI "
                f"than this {torch.__version__}"
            )
        raise OSError(cause) from None


def _loaded_files() -> list[str]:
    """A library is loaded through `torch.ops`, or imported as an extension module."""
    modules = [m for m in list(sys.modules.values()) if type(m) is type(sys)]
    files = (str(vars(module).get("__file__")) for module in modules)
    extensions = [file for file in files if file.endswith(tuple(EXTENSION_SUFFIXES))]
    return [*torch.ops.loaded_libraries, *extensions]
