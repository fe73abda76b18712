"""What PyTorch needs to trace an op: its fake kernel and its rule for vmap."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import torch

from . import torch_internals as internals
from .shapes import Checker, TensorType
from .specs import Op, is_batch, packed, unpacked


class TorchChecker(Checker):
    dtype_error = shape_error = RuntimeError

    def require(self, condition: Any, message: Callable[[], str]) -> None:
        internals.check(condition, message)

    def chosen_size(self, at_most: Any) -> Any:
        size = torch.library.get_ctx().new_dynamic_size()
        self.require(size <= at_most, lambda: f"{self.op.name}: a size is too large")
        return size

    def min(self, a: Any, b: Any) -> Any:
        return torch.sym_min(a, b)  # type: ignore[no-untyped-call]

    def max(self, a: Any, b: Any) -> Any:
        return torch.sym_max(a, b)  # type: ignore[no-untyped-call]


class _ExampleChecker(TorchChecker):
    """For one example of a vmap, whose tensors may be real."""

    def chosen_size(self, at_most: Any) -> Any:
        return 0


def name_of(dtype: torch.dtype) -> str:
    return str(dtype).removeprefix("torch.")


def outputs_of(
    checker: type[Checker],
    op: Op,
    arguments: Sequence[Any],
    mapped: Sequence[bool] = (),
) -> list[TensorType]:
    """The first axis of each `mapped` input is left out."""
    count = len(op.inputs)
    inputs = [
        x if x is None else TensorType(name_of(x.dtype), tuple(x.shape)[is_mapped:])
        for x, is_mapped in zip(arguments[:count], mapped or [False] * count)
    ]
    attrs = [name_of(v) if isinstance(v, torch.dtype) else v for v in arguments[count:]]
    return checker(op, inputs, attrs).outputs()


def _empty(tensor: TensorType, device: Any, *leading: int) -> torch.Tensor:
    shape = (*leading, *(tensor.shape or ()))
    return torch.empty(shape, dtype=getattr(torch, tensor.dtype), device=device)


def fake_kernel(op: Op, *arguments: Any) -> Any:
    devices = {x.device for x in arguments[: len(op.inputs)] if x is not None}
    device = next(iter(devices), torch.device("cpu"))
    if len(devices) > 1 or device.type not in ("cpu", "meta"):
        found = " and ".join(sorted(map(str, devices)))
        raise RuntimeError(f"{op.name}: its inputs must be on the CPU, not on {found}")
    return packed(
        [_empty(each, device) for each in outputs_of(TorchChecker, op, arguments)]
    )


def vmap_rule(
    op: Op, overload: Any, size: int, axes: Sequence[Any], arguments: Sequence[Any]
) -> tuple[Any, int | None]:
    count = len(op.inputs)
    attrs, mapped = arguments[count:], [axis is not None for axis in axes[:count]]
    inputs = [
        x if axis is None else x.movedim(axis, 0)
        for x, axis in zip(arguments[:count], axes)
    ]
    for index in op.refs:
        if not mapped[index]:
            name = op.inputs[index].name
            raise RuntimeError(f"{op.name}: it writes to {name}, so vmap must map that")
    # One call would take the mapped axis for a size that an example lacks.
    outputs = outputs_of(_ExampleChecker, op, [*inputs, *attrs], mapped)
    if op.can_batch(mapped, [x is not None for x in inputs]):
        inputs = [
            (
                x.expand(size, *x.shape)
                if x is not None and is_batch(spec) and not is_mapped
                else x
            )
            for spec, x, is_mapped in zip(op.inputs, inputs, mapped)
        ]
        result = overload(*inputs, *attrs)
    elif size == 0:
        device = inputs[mapped.index(True)].device
        result = packed([_empty(each, device, 0) for each in outputs])
    else:
        examples = (
            [x[i] if is_mapped else x for x, is_mapped in zip(inputs, mapped)]
            for i in range(size)
        )
        results = [unpacked(overload(*example, *attrs)) for example in examples]
        result = packed([torch.stack(column) for column in zip(*results)])
    return result, 0 if op.outputs else None
