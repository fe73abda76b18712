"""Checks the value of one attr, and words what is wrong with a call."""

from __future__ import annotations

import functools
import reprlib
from collections.abc import Callable, Sequence
from typing import Any

from ..specs.attr_types import (
    AttrType,
    ListOf,
    ObjectOf,
    UnionOf,
    leaves_of,
    noun_of,
    parse_attr_type,
)
from ..specs.dtypes import is_own, with_groups
from ..specs.kinds import KINDS, Kind, as_items, one_of
from ..specs.ops import AttrSpec, OpSpec

UNSET = object()
"""What a check returns for an optional attr that was given None."""

_Check = Callable[[Any], Any]
_PLAIN = (str, bytes, int, float, complex, bool, list, tuple, type(None))


def must_be(spec: OpSpec, param: str, wanted: str, value: object) -> str:
    """The message of a wrong call: "f(): `param` must be `wanted`, not `value`"."""
    return f"{spec.function}(): {param} must be {wanted}, not {_shown(value)}"


def _shown(value: object) -> str:
    """Names only the class of a value whose repr is long, such as a tensor."""
    text = reprlib.repr(value)
    if "..." in text and not isinstance(value, _PLAIN):
        return f"this {type(value).__name__}"
    return text


def one_of_allowed(attr: AttrSpec) -> str:
    assert attr.allowed is not None
    if KINDS["type"] not in leaves_of(parse_attr_type(attr.type)):
        return one_of(attr.allowed)
    groups, others = with_groups(attr.allowed)
    listed = [one_of(others)] if others else []
    return " or ".join([*(f"any {group} dtype" for group in groups), *listed])


def _acceptor(declared: AttrType, own_dtypes: Sequence[str]) -> _Check:
    """Gives a value as backends get it. Raises TypeError, or ValueError if it is close."""
    if isinstance(declared, ObjectOf):
        return lambda value: value
    if isinstance(declared, UnionOf):
        return _union_acceptor(declared, own_dtypes)
    if isinstance(declared, ListOf):
        accept = _acceptor(declared.item, own_dtypes)
        return lambda value: tuple(map(accept, as_items(value)))
    if declared is not KINDS["type"]:
        return declared.accept

    def accept_dtype(value: Any) -> Any:
        name = declared.accept(value)
        if is_own(name) and name not in own_dtypes:  # another package's
            raise ValueError
        return name

    return accept_dtype


def _union_acceptor(declared: UnionOf, own_dtypes: Sequence[str]) -> _Check:
    checked = [m for m in declared.members if not isinstance(m, ObjectOf)]
    takes_objects = len(checked) < len(declared.members)
    # A member of the value's own type wins, so an int stays one in `float | int`.
    exact = {m.exact_type for m in checked if isinstance(m, Kind)} - {None}
    if KINDS["number"] in checked:
        exact |= {bool, int, float, complex}
    if KINDS["type"] in checked:
        exact.discard(str)
    acceptors = [_acceptor(member, own_dtypes) for member in checked]

    def accept(value: Any) -> Any:
        if type(value) in exact or (takes_objects and type(value) not in _PLAIN):
            return value
        refusal: type[Exception] = TypeError
        for acceptor in acceptors:
            try:
                return acceptor(value)
            except TypeError:
                pass
            except (ValueError, OverflowError):
                refusal = ValueError
        if takes_objects:
            return value
        raise refusal

    return accept


def attr_check(
    spec: OpSpec,
    attr: AttrSpec,
    translate: Callable[[AttrSpec, Any], Any] | None = None,
) -> _Check:
    """A function that returns a value as backends get it, or says why it is wrong.

    A value that it refuses gets a second chance as `translate` gives it.
    """
    declared = parse_attr_type(attr.type)
    accept = _acceptor(declared, spec.package.dtypes if spec.package else ())
    allowed, minimum = attr.allowed, attr.minimum

    def choose(item: Any, subject: str) -> Any:
        assert allowed is not None
        if type(item) is tuple:
            return tuple([choose(each, f"each item of {attr.param}") for each in item])
        # Text and its UTF-8 bytes are the same string to an engine.
        if isinstance(item, bytes) and item not in allowed:
            item = item.decode(errors="surrogateescape")
        if item is not None and item not in allowed:
            raise ValueError(must_be(spec, subject, one_of_allowed(attr), item))
        return item

    def check(value: Any) -> Any:
        if value is None and attr.optional:
            return UNSET
        try:
            result = accept(value)
        except TypeError:
            raise TypeError(
                must_be(spec, attr.param, noun_of(declared), value)
            ) from None
        except (ValueError, OverflowError):
            lists_choices = allowed and isinstance(declared, Kind)
            wanted = one_of_allowed(attr) if lists_choices else noun_of(declared)
            raise ValueError(must_be(spec, attr.param, wanted, value)) from None
        if allowed is not None:
            result = choose(result, attr.param)
        if minimum is not None:
            if type(result) is tuple and len(result) < minimum:
                bound = f"a list of {minimum} or more"
                raise ValueError(must_be(spec, attr.param, bound, value))
            if type(result) is int and result < minimum:
                bound = f"at least {minimum}"
                raise ValueError(must_be(spec, attr.param, bound, value))
        return result

    full = check if translate is None else _translating(attr, check, translate)
    return full if minimum is not None else _with_shortcut(attr, declared, full)


def is_ambiguous_none(attr: AttrSpec) -> bool:
    """Whether None could mean an unknown rank or the default, so the engine is asked."""
    return attr.type == "shape" and attr.has_default and not attr.optional


def _translating(
    attr: AttrSpec, check: _Check, translate: Callable[[AttrSpec, Any], Any]
) -> _Check:
    def check_or_translate(value: Any) -> Any:
        try:
            return check(value)
        except (TypeError, ValueError):
            return check(translate(attr, value))

    # Callers often pass None for a default, and refusing it each time is slow.
    @functools.cache
    def for_none() -> Any:
        is_ambiguous = is_ambiguous_none(attr)
        return check_or_translate(translate(attr, None) if is_ambiguous else None)

    return lambda value: for_none() if value is None else check_or_translate(value)


def _with_shortcut(attr: AttrSpec, declared: AttrType, check: _Check) -> _Check:
    """Lets plainly right values skip `check`; eager engines have microseconds to spare."""
    default, allowed = attr.default, attr.allowed
    item = declared.item if isinstance(declared, ListOf) else declared
    if not isinstance(item, Kind):
        return check
    exact = item.exact_type
    if item is declared:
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
