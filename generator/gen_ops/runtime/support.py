"""The names that generated modules import. Modules already generated rely on each one."""

import functools
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias

from .calls.builder import NodeBuilder as new_builder
from .calls.direct import direct
from .calls.operands import is_operand
from .modules import LazyNames
from .modules import open_package as Package
from .specs.dtypes import DTypeLike
from .specs.kinds import TensorValue
from .specs.ops import ArgSpec, AttrSpec, OpSpec

__all__ = [
    "ArgSpec",
    "AttrSpec",
    "DTypeLike",
    "LazyNames",
    "OpSpec",
    "Package",
    "ShapeLike",
    "TensorValue",
    "deprecated",
    "direct",
    "is_operand",
    "new_builder",
]

ShapeLike: TypeAlias = Sequence[int | None] | None

if TYPE_CHECKING:
    from typing_extensions import deprecated
else:

    def deprecated(message):
        """PEP 702's decorator, which the standard library has only from Python 3.13."""

        def decorate(function):
            @functools.wraps(function)
            def warn_and_call(*args, **kwargs):
                warnings.warn(message, DeprecationWarning, stacklevel=2)
                return function(*args, **kwargs)

            warn_and_call.__deprecated__ = message
            return warn_and_call

        return decorate
