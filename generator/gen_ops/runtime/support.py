"""The names that generated modules import."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias

from .calls.builder import NodeBuilder as new_builder
from .calls.deprecation import deprecation_decorator
from .calls.direct import direct
from .calls.operands import is_operand
from .modules import LazyModule, LazyNames
from .modules import open_package as Package
from .protocol.loading import load
from .specs.dtypes import DTypeLike
from .specs.kinds import TensorValue
from .specs.ops import Alias, ArgSpec, AttrSpec, OpSpec

__all__ = [
    "Alias",
    "ArgSpec",
    "AttrSpec",
    "DTypeLike",
    "LazyModule",
    "LazyNames",
    "OpSpec",
    "Package",
    "ShapeLike",
    "TensorValue",
    "deprecated",
    "direct",
    "is_operand",
    "load",
    "new_builder",
]

ShapeLike: TypeAlias = Sequence[int | None] | None

if TYPE_CHECKING:
    from typing_extensions import deprecated
else:
    deprecated = deprecation_decorator()
