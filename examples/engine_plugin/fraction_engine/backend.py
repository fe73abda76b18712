"""Runs the calls of generated wrappers."""

from fractions import Fraction
from typing import Any, TypeAlias

from gen_ops.runtime import Backend, Node

from . import OPS

Tensor: TypeAlias = Fraction
TensorLike: TypeAlias = Fraction | int | str


class Fractions(Backend):
    def dtype_of(self, value: Any) -> str | None:
        return "any" if isinstance(value, Fraction) else None

    def convert(self, value: Any, dtype: str) -> Fraction:
        return Fraction(value)

    def execute(self, node: Node) -> Fraction:
        return OPS[node.op](*node.inputs, **node.attrs)


backend = Fractions()
