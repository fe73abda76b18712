"""Lets ragged tensors and extension types take over a wrapper's calls."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

from ...runtime.toolkit import deprecation_decorator, shorten_traceback
from . import internals

_Function = TypeVar("_Function", bound=Callable[..., Any])


def dispatch(function: _Function) -> _Function:
    """Makes a wrapper one that `tf.experimental.dispatch_for_api` accepts."""
    # TensorFlow must know the outermost function, and a warning must name its caller.
    deprecation = vars(function).get("__deprecated__")
    plain = vars(function)["__wrapped__"] if deprecation else function

    @functools.wraps(plain)
    def dispatched(*args: Any, **kwargs: Any) -> Any:
        if handlers and (result := by_type(args, kwargs)) is not NotImplemented:
            return result
        try:
            return plain(*args, **kwargs)
        except (TypeError, ValueError) as error:
            result = internals.fallback_dispatch(api, args, kwargs)
            if result is not internals.NOT_DISPATCHED:
                return result
            shorten_traceback(error)
            raise

    api = (
        dispatched
        if not deprecation
        else deprecation_decorator()(deprecation)(dispatched)
    )
    by_type, handlers = internals.add_dispatchers(api, inspect.signature(plain))
    return cast(_Function, api)
