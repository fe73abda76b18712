"""Lets copies of the runtime, as standalone packages have, know each other's classes."""

from __future__ import annotations

import abc
from typing import Any, ClassVar


class Portable(abc.ABC):
    """`isinstance` accepts any copy's class that has the same `_portable_name`.

    A change that another release's copy could not work with needs a new name.
    """

    __slots__ = ()
    _portable_name: ClassVar[str]

    @classmethod
    def __subclasshook__(cls, other: type) -> Any:
        name = vars(cls).get("_portable_name")
        names = (vars(base).get("_portable_name") for base in other.__mro__)
        return True if name is not None and name in names else NotImplemented
