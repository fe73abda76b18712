"""One name under which an op can be called."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..clashes import Claim
from .signatures import Signature


@dataclass(frozen=True, slots=True)
class Entry(Claim):
    """One name under which an op can be called."""

    signature: Signature
    written: str
    """The name as the definition has it."""
    extra: Mapping[str, Any]
    """The op's `x-` keys, under the endpoint's."""
