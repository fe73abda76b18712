"""The conditions that `allowed` and `minimum` put on attrs."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from ...languages.python.literals import literal
from ...model import Attr
from .kernels import Kernel
from .types import is_type


class Limit(NamedTuple):
    demand: str
    position: int
    """Of the attr, among those that a call sets."""
    attr: Attr
    allowed: tuple[Any, ...] | None = None
    """If it is None, the limit is the attr's `minimum`."""


def limits_of(kernel: Kernel) -> Iterator[Limit]:
    for position, attr in enumerate(kernel.attrs):
        if attr.allowed is not None and not is_type(attr):
            subject = f"each item of {attr.name}" if attr.is_list else attr.name
            choices = [
                repr(v) if isinstance(v, str) else str(literal(v)) for v in attr.allowed
            ]
            wanted = f"{'one of ' if choices[1:] else ''}{', '.join(choices)}"
            yield Limit(f"{subject} must be {wanted}", position, attr, attr.allowed)
        if attr.minimum is not None:
            subject = f"the length of {attr.name}" if attr.is_list else attr.name
            yield Limit(f"{subject} must be at least {attr.minimum}", position, attr)
