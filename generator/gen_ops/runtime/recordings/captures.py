"""Finds the tensors that an attr's value holds, such as those that a function closes over."""

from __future__ import annotations

import gc
import inspect
from collections.abc import Iterable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

from ..protocol.backend import Backend
from ..specs.portable import Portable


def captured_tensors(root: object, engine: Backend) -> Iterator[Any]:
    """Each tensor that can be reached from `root`.

    Python cannot list what a function will read. So this follows its closure, its defaults
    and the names in its code, and does the same for the functions that those lead to.
    """
    pending: list[tuple[Any, frozenset[str]]] = [(root, frozenset())]
    seen: dict[object, object] = {}
    while pending:
        value, names = pending.pop()
        is_namespace = isinstance(value, (ModuleType, type))
        key = (id(value), names) if is_namespace else id(value)
        # Specs, backends and recordings are Portable, and are no part of a computation.
        if key in seen or isinstance(value, Portable):
            continue
        seen[key] = value
        held: Iterable[Any]
        if is_namespace:
            owners = inspect.getmro(value) if isinstance(value, type) else (value,)
            held = [vars(o)[name] for o in owners for name in names if name in vars(o)]
        elif isinstance(value, FunctionType):
            names = frozenset(_names_in(value.__code__))
            held = _held_by_function(value, names, value is root)
        elif hasattr(type(value), "__array__") or _is_tensor(value, engine):
            yield value
            continue
        else:
            held = gc.get_referents(value)
            if callable(value):
                names |= {"__call__"}
        pending += [(item, names) for item in held]


def _is_tensor(value: object, engine: Backend) -> bool:
    return not isinstance(value, (int, float)) and engine.dtype_of(value) is not None


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _held_by_function(
    function: FunctionType, names: Iterable[str], is_root: bool
) -> list[Any]:
    held = [function.__closure__, function.__defaults__, function.__kwdefaults__]
    # A library's globals hold its own tables and caches. So do ours, wherever we are.
    is_ours = "gen_ops" in str(function.__globals__.get("__name__")).split(".")
    is_installed = "-packages" in function.__code__.co_filename
    if not is_ours and (is_root or not is_installed):
        held += [function.__globals__.get(name) for name in names]
    return held
