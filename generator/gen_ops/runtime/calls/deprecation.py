"""Warns of a call to a deprecated wrapper."""

from __future__ import annotations

import functools
import warnings
from collections.abc import Callable
from typing import Any

_Function = Callable[..., Any]


def deprecation_decorator(
    is_traced: Callable[[], bool] = lambda: False,
) -> Callable[[str], Callable[[_Function], _Function]]:
    """Makes PEP 702's decorator, which the standard library has only from Python 3.13.

    It is silent while `is_traced()`, since a compiler may be unable to trace a warning.
    """

    def deprecated(message: str) -> Callable[[_Function], _Function]:
        def decorate(function: _Function) -> _Function:
            @functools.wraps(function)
            def warn_and_call(*args: Any, **kwargs: Any) -> Any:
                if not is_traced():
                    warnings.warn(message, DeprecationWarning, stacklevel=2)
                return function(*args, **kwargs)

            vars(warn_and_call)["__deprecated__"] = message
            return warn_and_call

        return decorate

    return deprecated
