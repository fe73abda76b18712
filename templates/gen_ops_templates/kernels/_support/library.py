"""Finds and loads the compiled library."""

from __future__ import annotations

import ctypes
import functools
import os
import re
from collections.abc import Iterable

_FILE_NAME = "libkernels.so"
_CURE = (
    "run `gen-ops build` in its project, or install the package again, and then "
    "restart Python"
)


def find_library(package: str, folders: Iterable[str], digest: str) -> str:
    """Returns its path, if it was built from the definitions that `digest` stands for."""
    paths = (os.path.abspath(os.path.join(folder, _FILE_NAME)) for folder in folders)
    path = next(filter(os.path.isfile, paths), None)
    if path is None:
        raise ImportError(f"the kernels of {package} are not built; {_CURE}")
    try:
        built_from = _text_function(path, "gen_ops_digest")()
    except (OSError, AttributeError) as error:
        message = f"the kernels of {package} cannot be loaded ({error}); {_CURE}"
        raise ImportError(message) from None
    if built_from != digest.encode():
        message = f"the kernels of {package} were built from other definitions; {_CURE}"
        raise ImportError(message)
    return path


@functools.cache
def load(path: str) -> ctypes.CDLL:
    return ctypes.CDLL(path)


def _text_function(path: str, name: str) -> ctypes._NamedFuncPointer:
    function = load(path)[name]
    function.restype = ctypes.c_char_p
    return function


def register_with(engine: str, path: str, engine_library: str) -> None:
    """`engine_library` is a loaded file through which the engine's C functions are found."""
    register = _text_function(path, f"gen_ops_register_{engine}")
    if error := register(os.fsencode(engine_library)):
        raise ImportError(f"{path} cannot be used with {os.fsdecode(error)}")


def refuse_duplicates(engine: str, names: list[str]) -> None:
    """`names` are those of this package's ops that the engine has already."""
    if names:
        raise ImportError(
            f"{engine} already has an op {names[0]}, from another package or another "
            "copy of this one; give the ops a 'domain' of their own"
        )


def require_version(engine: str, found: str, oldest: str) -> None:
    def numbers(version: str) -> list[int]:
        return [int(number) for number in re.findall(r"\d+", version)[:3]]

    if numbers(found) < numbers(oldest):
        raise ImportError(f"these ops need {engine} {oldest} or later, not {found}")
