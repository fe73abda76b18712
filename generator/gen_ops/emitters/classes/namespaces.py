"""The namespace that the classes are in."""

from __future__ import annotations

import os

from ...languages.cpp.names import free, variable
from ...languages.cpp.reserved import GLOBALS
from ..emitter import Request

# The code names these without a leading `::`, so no namespace of ours may hide them.
_UNQUALIFIED_NAMESPACES = ("absl", "std")
_LIBRARY_NAMESPACES = ("Eigen", "google", "tensorflow", "tsl", "xla")


def _namespace_part(text: str, is_outermost: bool) -> str:
    taken = {*_UNQUALIFIED_NAMESPACES, *(GLOBALS if is_outermost else ())}
    return free(variable(text, "ops"), taken)


def namespace_of(request: Request) -> str:
    """The folder's name is made to fit. One that the user wrote is never changed."""
    given: str | None = request.options.get("namespace")
    if given is None:
        return free(
            _namespace_part(os.path.basename(os.path.abspath(request.output)), True),
            _LIBRARY_NAMESPACES,
        )
    parts = given.removeprefix("::").replace(".", "::").split("::")
    usable = "::".join(_namespace_part(p, i == 0) for i, p in enumerate(parts))
    if usable != given.removeprefix("::"):
        request.problems.error(
            request.places.get("namespace"),
            f"C++ cannot have the namespace {given!r}; use one such as {usable!r}",
        )
    return usable
