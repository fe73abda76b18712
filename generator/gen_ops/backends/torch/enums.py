"""Dtypes, layouts and memory formats, which definitions know by name."""

from __future__ import annotations

import functools
from typing import Any

import torch

_CLASSES = {
    "ScalarTypeType": torch.dtype,
    "LayoutType": torch.layout,
    "MemoryFormatType": torch.memory_format,
}
BY_NAME: dict[str, dict[str, Any]] = {
    kind: {name: value for name, value in vars(torch).items() if type(value) is cls}
    for kind, cls in _CLASSES.items()
}
"""By the kind of a schema's type."""
DTYPE = "ScalarTypeType"


def name_of(value: object) -> str:
    return str(value).removeprefix("torch.")


@functools.cache
def names_by_number(kind: str) -> dict[int, str]:
    """Schemas and results give only numbers. Adding 0 to an object reveals its number."""
    return {torch.ops.aten.add.int(v, 0): name_of(v) for v in BY_NAME[kind].values()}


def from_name(kind: str, value: Any) -> Any:
    """PyTorch's object for a name. Any other value stays as it is, for PyTorch to judge."""
    if isinstance(value, str):
        return BY_NAME[kind].get(value, value)
    if isinstance(value, (list, tuple)):
        return [from_name(kind, item) for item in value]
    return value
