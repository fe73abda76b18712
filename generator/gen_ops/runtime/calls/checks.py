"""Checks the value of one attr, and words what is wrong with a call."""

from __future__ import annotations

import reprlib
from collections.abc import Callable
from typing import Any

from ..specs.kinds import KINDS, as_items, one_of
from ..specs.ops import AttrSpec, OpSpec

UNSET = object()
"""What a check returns for an optional attr that was given None."""


def must_be(spec: OpSpec, param: str, wanted: str, value: object) -> str:
    return f"{spec.function}(): {param} must be {wanted}, not {reprlib.repr(value)}"


def attr_check(spec: OpSpec, attr: AttrSpec) -> Callable[[Any], Any]:
    """A function that returns a value as backends get it, or says why it is wrong."""
    kind = KINDS[attr.kind]
    accept = kind.accept
    allowed, minimum, is_list = attr.allowed, attr.minimum, attr.is_list
    wanted = f"a list, each item {kind.noun}" if is_list else kind.noun

    def choose(item: Any) -> Any:
        assert allowed is not None
        # Text and its UTF-8 bytes are the same string to an engine.
        if isinstance(item, bytes) and item not in allowed:
            item = item.decode(errors="surrogateescape")
        if item not in allowed:
            subject = f"each item of {attr.param}" if is_list else attr.param
            raise ValueError(must_be(spec, subject, one_of(allowed), item))
        return item

    def check(value: Any) -> Any:
        if value is None and attr.optional:
            return UNSET
        try:
            result: Any = (
                tuple(map(accept, as_items(value))) if is_list else accept(value)
            )
        except TypeError:
            raise TypeError(must_be(spec, attr.param, wanted, value)) from None
        except (ValueError, OverflowError):
            expected = one_of(allowed) if allowed and not is_list else wanted
            raise ValueError(must_be(spec, attr.param, expected, value)) from None
        if allowed is not None:
            result = tuple(map(choose, result)) if is_list else choose(result)
        if minimum is not None and (len(result) if is_list else result) < minimum:
            bound = f"a list of {minimum} or more" if is_list else f"at least {minimum}"
            raise ValueError(must_be(spec, attr.param, bound, value))
        return result

    return _with_shortcut(attr, kind.exact_type, check)


def _with_shortcut(
    attr: AttrSpec, exact: type | None, check: Callable[[Any], Any]
) -> Callable[[Any], Any]:
    """Lets plainly right values skip `check`; eager engines have microseconds to spare."""
    default, allowed = attr.default, attr.allowed
    if attr.minimum is not None:
        return check
    if not attr.is_list:
        if allowed is None:
            return lambda v: v if type(v) is exact else check(v)
        plain = exact or str
        return lambda v: v if type(v) is plain and v in allowed else check(v)

    def check_list(value: Any) -> Any:
        if value is default:
            return value
        if allowed is None and type(value) in (list, tuple):
            for item in value:
                if type(item) is not exact:
                    return check(value)
            return tuple(value)
        return check(value)

    return check_list
