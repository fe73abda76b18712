"""The `with` blocks that are open in this thread or task."""

from __future__ import annotations

from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any


class Note:
    """Says something for the length of a `with`, and leaves the backend as it is."""

    def __enter__(self) -> None:
        enter(self)

    def __exit__(self, *exception: object) -> None:
        leave(self)


class Request(Note):
    """Asks for some decompositions, or with none for all."""

    def __init__(self, chosen: frozenset[object]) -> None:
        self.chosen = chosen


class Frame:
    """One open block, and what holds inside it.

    The `entry` is a backend or a note. A frame that no `with` entered sends calls to a
    backend for a moment, or with None to their package's.
    """

    __slots__ = ("backend", "entry", "is_entered", "outer", "requests")

    def __init__(self, entry: Any, outer: Frame | None, is_entered: bool) -> None:
        self.entry = entry
        self.outer = outer
        self.is_entered = is_entered
        self.backend: Any = entry
        self.requests: tuple[Request, ...] = outer.requests if outer else ()
        if isinstance(entry, Note):
            self.backend = outer.backend if outer else None
        if isinstance(entry, Request):
            self.requests += (entry,)


# Kept per context rather than on the backend, which threads and tasks may share.
_innermost: ContextVar[Frame | None] = ContextVar("gen_ops.frame", default=None)
innermost = _innermost.get


def frames() -> Iterator[Frame]:
    """From the innermost outwards."""
    frame = innermost()
    while frame is not None:
        yield frame
        frame = frame.outer


def frame_of(entry: object) -> Frame | None:
    """The innermost open `with` of a backend or note."""
    return next((f for f in frames() if f.entry is entry and f.is_entered), None)


def active_backend() -> Any:
    frame = innermost()
    return frame and frame.backend


def enter(entry: object) -> None:
    _innermost.set(Frame(entry, innermost(), is_entered=True))


def leave(entry: object) -> None:
    """Blocks may end out of order, as when a generator is closed inside a later one."""
    own = frame_of(entry)
    if own is not None:
        everything = list(frames())
        rebuilt = own.outer
        for later in reversed(everything[: everything.index(own)]):
            rebuilt = Frame(later.entry, rebuilt, later.is_entered)
        _innermost.set(rebuilt)


class Redirect:
    """In a `with`, sends calls to `backend` without entering it."""

    __slots__ = ("_backend", "_token")

    def __init__(self, backend: object) -> None:
        self._backend = backend

    def __enter__(self) -> None:
        self._token = _innermost.set(Frame(self._backend, innermost(), False))

    def __exit__(self, *exception: object) -> None:
        _innermost.reset(self._token)
