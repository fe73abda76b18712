"""Loads what other distributions add through entry points: engines and emitters."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from ..diagnostics import failure

_PlugIn = TypeVar("_PlugIn")


def plug_in_names(group: str) -> list[str]:
    """The names in an entry-point group. No plug-in is loaded."""
    from importlib.metadata import entry_points  # slow, and most runs name no plug-in

    return sorted(entry_points(group=group).names)


def load_plug_in(
    group: str,
    name: str,
    kind: type[_PlugIn],
    problem_with: Callable[[_PlugIn], str | None] = lambda plug_in: None,
) -> _PlugIn:
    from importlib.metadata import entry_points

    entry, *rivals = entry_points(group=group).select(name=name)
    owner = entry.dist.name if entry.dist else entry.value
    subject = (
        f"the {kind.__name__.lower()} {name!r}, which {owner} adds as {entry.value},"
    )
    if others := sorted({other.value for other in rivals} - {entry.value}):
        raise failure(f"{subject} is also added as {others[0]}; uninstall one of them")
    try:
        plug_in = entry.load()
    except (Exception, SystemExit) as error:  # noqa: BLE001 - it may fail in any way
        cause = f"{type(error).__name__}: {error}"
        raise failure(f"{subject} cannot be loaded: {cause}") from None
    if not isinstance(plug_in, kind):
        raise failure(f"{subject} is not a {group}.{kind.__name__}")
    if problem := problem_with(plug_in):
        raise failure(f"{subject} {problem}")
    return plug_in
