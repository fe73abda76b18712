"""What PyTorch needs to trace an op: its fake kernel, its vmap rule and its ONNX node."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import torch

from . import torch_internals as internals
from .shapes import Checker, TensorType
from .specs import DTYPES, Op, is_batch, packed, unpacked

_ONNX_DTYPES = dict(zip(DTYPES, (9, 3, 5, 6, 7, 2, 10, 16, 1, 11, 14, 15)))


class _Checker(Checker):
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


class _ExampleChecker(_Checker):
    """For one example of a vmap, whose tensors may be real."""

    def chosen_size(self, at_most: Any) -> Any:
        return 0


def _name(dtype: torch.dtype) -> str:
    return str(dtype).removeprefix("torch.")


def _outputs(
    checker: type[Checker],
    op: Op,
    arguments: Sequence[Any],
    mapped: Sequence[bool] = (),
) -> list[TensorType]:
    """The first axis of each `mapped` input is left out."""
    count = len(op.inputs)
    inputs = [
        x if x is None else TensorType(_name(x.dtype), tuple(x.shape)[is_mapped:])
        for x, is_mapped in zip(arguments[:count], mapped or [False] * count)
    ]
    attrs = [_name(v) if isinstance(v, torch.dtype) else v for v in arguments[count:]]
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
    return packed([_empty(each, device) for each in _outputs(_Checker, op, arguments)])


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
    outputs = _outputs(_ExampleChecker, op, [*inputs, *attrs], mapped)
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


def onnx_node(op: Op, overload: Any, arguments: Sequence[Any]) -> Any:
    count = len(op.inputs)
    inputs = arguments[:count]
    attrs = {
        attr.name: _onnx_attr(attr.kind, value)
        for attr, value in zip(op.attrs, arguments[count:])
        # PyTorch cannot export an empty list, but the library knows the default.
        if not (value == attr.default == ())
    }
    # The op itself gives the shapes. Nothing uses its outputs, so the export drops it.
    copies = [x.clone() if spec.ref else x for spec, x in zip(op.inputs, inputs)]
    outputs = unpacked(overload(*copies, *arguments[count:]))
    like = [*(inputs[index] for index in op.refs), *outputs]
    results = torch.onnx.ops.symbolic_multi_out(
        op.key,
        inputs,
        attrs,
        dtypes=[x.dtype for x in like],
        shapes=[x.shape for x in like],
        version=1,
    )
    for index, new_value in zip(op.refs, results):
        inputs[index].copy_(new_value)
    return packed(results[len(op.refs) :])


def _onnx_attr(kind: str, value: Any) -> Any:
    """An ONNX attr is a constant, so a symbolic number is fixed at its value."""
    if kind == "type":
        return _ONNX_DTYPES[_name(value)]
    if kind in ("ints", "floats"):
        return [_onnx_attr(kind[:-1], item) for item in value]
    return (
        value if kind == "string" else float(value) if kind == "float" else int(value)
    )
