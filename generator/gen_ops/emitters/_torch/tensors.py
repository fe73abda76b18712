"""The code that reads a tensor's sizes, and that makes a tensor as a rule describes it."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from ...api import CallPlan
from ...languages.python.expressions import CodePrinter, subscript
from ...languages.python.literals import literal, tuple_of
from ...model import DType
from ...rules import Binding, DTypeOf, TensorRule
from ...rules.tree import REST, Name, Wildcard
from ..emitter import Request
from .types import in_pytorch


def refuse_unknown_dtypes(request: Request) -> None:
    for own in request.api.ops.values():
        rules = own[0].plan.rules
        for rule in (*rules.inputs, *rules.outputs) if rules else ():
            if isinstance(rule.dtype, DType) and not in_pytorch([rule.dtype.name]):
                request.error(
                    f"PyTorch has no dtype {rule.dtype}", rule.arg.place("dtype")
                )


class Tensors:
    """Reads sizes from tensors and makes new ones, in a wrapper or in a fake kernel."""

    def __init__(
        self, plan: CallPlan, code: CodePrinter, dtype: Callable[[str | Name], str]
    ) -> None:
        self._plan, self._code, self._dtype = plan, code, dtype

    def read(
        self, rule: TensorRule, sizes: Mapping[str, Binding], blank: str, unpack: bool
    ) -> str | None:
        """The statement that sets those of `sizes` that this input gives."""
        shape, tensor = rule.shape or (), self._plan.inputs[rule.arg.name]
        names = self._plan.names
        own = {b.position: names[name] for name, b in sizes.items() if b.rule is rule}
        if len(own) == 1 and (not unpack or len(shape) == 1):
            ((position, name),) = own.items()
            index = subscript(shape, position)
            return f"{name} = {tensor}.shape" + ("" if index == ":" else f"[{index}]")
        targets = [
            # To a type checker, one name cannot stand for both a size and a list of them.
            (
                f"*{own.get(at, blank + '_')}"
                if size is Wildcard.REST
                else own.get(at, blank)
            )
            for at, size in enumerate(shape)
        ]
        return f"{', '.join(targets)} = {tensor}.shape" if own else None

    def shape(self, rule: TensorRule, has_rest: bool = True) -> str:
        """Unless something gives `...` a value, it matches any sizes, as `_` does."""
        plan, shape = self._plan, rule.shape
        if shape is None:
            assert rule.like is not None
            return f"{plan.inputs[rule.like.name]}.shape"
        items = []
        for position, size in enumerate(shape):
            if not isinstance(size, Wildcard):
                items.append(self._code(size))
            elif size is Wildcard.REST and has_rest:
                items.append(f"*{plan.names[REST]}")
            else:
                own = (
                    f"{plan.inputs[rule.arg.name]}.shape[{subscript(shape, position)}]"
                )
                items.append(f"*{own}" if size is Wildcard.REST else own)
        return str(tuple_of(items))

    def new(self, rule: TensorRule, shape: str, spell: Callable[[str], str]) -> str:
        """It is contiguous, whatever the strides of the tensor that it is like."""
        assert rule.like is not None
        inputs, fill, dtype = self._plan.inputs, rule.arg.fill, rule.dtype
        method, arguments = "new_empty", [shape]
        if fill is not None and repr(fill) in ("0", "0.0", "False"):
            method = "new_zeros"
        elif fill is not None:
            method, arguments = "new_full", [shape, str(literal(fill, spell))]
        if isinstance(dtype, DTypeOf):
            arguments.append(f"dtype={inputs[dtype.arg.name]}.dtype")
        elif dtype is not None:
            held = dtype.name if isinstance(dtype, DType) else dtype
            arguments.append(f"dtype={self._dtype(held)}")
        return f"{inputs[rule.like.name]}.{method}({', '.join(arguments)})"
