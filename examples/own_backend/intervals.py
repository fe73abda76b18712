"""An engine whose tensors are intervals: each result bounds the true value."""

from dataclasses import dataclass
from typing import Any, TypeAlias

from gen_ops.runtime import Backend, Node, OpSpec


@dataclass(frozen=True)
class Interval:
    low: float
    high: float


# Generated annotations use these two names from the backend's module.
Tensor: TypeAlias = Interval
TensorLike: TypeAlias = Interval | float


class Intervals(Backend):
    def dtype_of(self, value: Any) -> str | None:
        return "float64" if isinstance(value, Interval) else None

    def convert(self, value: Any, dtype: str) -> Interval:
        return Interval(float(value), float(value))

    def supports(self, spec: OpSpec) -> bool:
        return spec.name in ("Add", "Mul", "Widen")

    def execute(self, node: Node) -> Interval:
        match node.op, node.inputs:
            case "Add", (x, y):
                return Interval(x.low + y.low, x.high + y.high)
            case "Mul", (x, y):
                ends = [a * b for a in (x.low, x.high) for b in (y.low, y.high)]
                return Interval(min(ends), max(ends))
            case "Widen", (x,):
                margin = node.attr("by", "float")
                return Interval(x.low - margin, x.high + margin)
        raise NotImplementedError(f"intervals have no {node.op}")


backend = Intervals()
