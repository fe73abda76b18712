"""The `with` blocks that are open in this thread or task."""

from __future__ import annotations

from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any


class Block:
    """A `with` block that does not change the backend."""

    def __enter__(self) -> None:
        enter(self)

    def __exit__(self, *exception: object) -> None:
        leave(self)


class DecomposeBlock(Block):
    """Turns on the `chosen` decompositions, or all of them if none is chosen."""

    def __init__(self, chosen: frozenset[object]) -> None:
        self.chosen = chosen


class Frame:
    """One open block, with the backend and the `decompose` blocks that hold inside it.

    `block` is a backend or a `Block`. A `Redirect` makes a frame too, whose `is_entered`
    is false and whose `block` may be None, which means the package's own backend.
    """

    __slots__ = ("backend", "block", "decomposing", "is_entered", "outer")

    def __init__(self, block: Any, outer: Frame | None, is_entered: bool) -> None:
        self.block = block
        self.outer = outer
        self.is_entered = is_entered
        self.backend: Any = block
        self.decomposing: tuple[DecomposeBlock, ...] = (
            outer.decomposing if outer else ()
        )
        if isinstance(block, Block):
            self.backend = outer.backend if outer else None
        if isinstance(block, DecomposeBlock):
            self.decomposing += (block,)

    def diverts_from(self, backend: object) -> bool:
        """Whether a call for `backend` may go somewhere else first."""
        is_other = self.backend is not None and self.backend is not backend
        return is_other or bool(self.decomposing)


# Kept per context rather than on the backend, which threads and tasks may share.
_innermost: ContextVar[Frame | None] = ContextVar("gen_ops.frame", default=None)

innermost = _innermost.get


class _Current:
    """Offers the innermost frame as an attribute, for compilers that trace Python.

    `torch.compile` cannot trace `ContextVar.get`. It does read a property whose getter is
    a built-in function, and it compiles again when that property's value changes.
    """

    # `get` takes the instance for its default, so that is the value until one is set.
    frame = property(innermost)


_current = _Current()


def is_diverted(backend: object) -> bool:
    """Whether an open `with` must see a call that would otherwise go to `backend`."""
    frame = _current.frame
    return isinstance(frame, Frame) and frame.diverts_from(backend)


def frames() -> Iterator[Frame]:
    """From the innermost outwards."""
    frame = innermost()
    while frame is not None:
        yield frame
        frame = frame.outer


def frame_of(block: object) -> Frame | None:
    """The innermost open `with` of a backend or a `Block`."""
    return next((f for f in frames() if f.block is block and f.is_entered), None)


def active_backend() -> Any:
    frame = innermost()
    return frame and frame.backend


def enter(block: object) -> None:
    _innermost.set(Frame(block, innermost(), is_entered=True))


def leave(block: object) -> None:
    """Blocks may end out of order, as when a generator is closed inside a later one."""
    own = frame_of(block)
    if own is not None:
        everything = list(frames())
        rebuilt = own.outer
        for later in reversed(everything[: everything.index(own)]):
            rebuilt = Frame(later.block, rebuilt, later.is_entered)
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
