"""How the generated `_ops.py` describes ops, in the terms of no engine."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

DTYPES = (
    *("bool", "int8", "int16", "int32", "int64", "uint8"),
    *("float16", "bfloat16", "float32", "float64", "complex64", "complex128"),
)
"""In the order of the C++ `DType`."""

ANY, REST = "_", "..."


class Rule(NamedTuple):
    """A size or a condition. `value` takes the `Checker`, which knows each name."""

    text: str
    value: Callable[[Any], Any]

    def __repr__(self) -> str:
        """Without the function's address, so that it is the same in every process."""
        return f"Rule({self.text!r})"


Size: TypeAlias = str | Rule
"""A string is `_`, `...` or a name."""


class Tensor(NamedTuple):
    """An input or output."""

    name: str
    dtype: str
    """A dtype, or one of the op's `types`."""
    shape: tuple[Size, ...] | None = None
    like: int | None = None
    """The input whose shape it has, if it has none of its own."""
    optional: bool = False
    ref: bool = False
    differentiable: bool = False


class Attr(NamedTuple):
    name: str
    kind: str
    """`int`, `float`, `bool`, `string`, `ints`, `floats` or `type`."""
    default: Any = None


class Gradient(NamedTuple):
    op: str
    """The key of the op that computes it."""
    arguments: tuple[tuple[str, int], ...]
    """Each is an `input`, `output`, `attr`, an output's `grad` or an input's `dtype`."""
    inputs: tuple[int, ...]
    """The input that each of that op's outputs is the gradient of."""
    guarded: tuple[int, ...] = ()
    """Constant outputs that it uses. They do vary, so a second derivative must raise."""

    def select(self, **values: Sequence[Any]) -> list[Any]:
        """The arguments, given the values for each role. One of another role is None."""
        return [
            values[role][index] if role in values else None
            for role, index in self.arguments
        ]

    def with_grads(self, selected: Sequence[Any], grads: Sequence[Any]) -> list[Any]:
        return [
            grads[index] if role == "grad" else value
            for value, (role, index) in zip(selected, self.arguments)
        ]


@dataclass(frozen=True, eq=False, kw_only=True)
class Op:
    domain: str
    name: str
    torch_name: str
    tensorflow_name: str
    inputs: tuple[Tensor, ...] = ()
    outputs: tuple[Tensor, ...] = ()
    attrs: tuple[Attr, ...] = ()
    """Those that the inputs do not determine. A call gives them after the inputs."""
    types: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The dtypes that each type attr allows."""
    checks: tuple[Rule, ...] = ()
    chosen_sizes: Mapping[str, Rule] = field(default_factory=dict)
    """The limit of each size that the kernel chooses."""
    batched: bool = False
    gradient: Gradient | None = None

    @property
    def key(self) -> str:
        return f"{self.domain}::{self.name}"

    @property
    def refs(self) -> list[int]:
        return [index for index, spec in enumerate(self.inputs) if spec.ref]

    @property
    def results(self) -> tuple[Tensor, ...]:
        """Outside PyTorch, the new values of the ref inputs come before the outputs."""
        return *(self.inputs[index] for index in self.refs), *self.outputs

    def is_constant(self, spec: Tensor) -> bool:
        """Whether a tensor may hold floats, and yet has no derivative."""
        dtypes = self.types.get(spec.dtype, (spec.dtype,))
        is_exact = all(dtype in DTYPES[: DTYPES.index("float16")] for dtype in dtypes)
        return not is_exact and not spec.differentiable

    def chosen_axis(self, output: Tensor, rank: int) -> tuple[int, int] | None:
        """Which of `chosen_sizes` an output has, if any, and on which axis."""
        shape = output.shape or ()
        for index, name in enumerate(self.chosen_sizes):
            if name in shape:
                axis = shape.index(name)
                return index, axis + rank - len(shape) if REST in shape[:axis] else axis
        return None

    def can_batch(self, is_mapped: Sequence[bool], is_present: Sequence[bool]) -> bool:
        """Whether one call can serve a whole `vmap`, with its axis as a part of `...`."""
        return self.batched and all(
            is_batch(spec) or not (mapped or REST in (spec.shape or ()))
            for spec, mapped, present in zip(self.inputs, is_mapped, is_present)
            if present
        )

    def no_gradient(self) -> NotImplementedError:
        return NotImplementedError(
            f"{self.name}: it cannot be differentiated, since it has no 'gradient'"
        )

    def no_second_derivative(self, output: int) -> str:
        return (
            f"{self.name}: it has no second derivative, since its 'gradient' uses "
            f"{self.outputs[output].name}, which is not differentiable"
        )

    def wrong_gradient(self, index: int, found: object, wanted: object) -> RuntimeError:
        return RuntimeError(
            f"{self.name}: its 'gradient' gives {found} for "
            f"{self.inputs[index].name}, which is {wanted}"
        )


def is_batch(spec: Tensor) -> bool:
    return spec.shape is not None and spec.shape[:1] == (REST,)


def packed(results: Sequence[Any]) -> Any:
    """What a function returns: nothing, its one result, or a tuple."""
    return tuple(results) if len(results) > 1 else results[0] if results else None


def unpacked(result: Any) -> tuple[Any, ...]:
    return () if result is None else result if type(result) is tuple else (result,)
