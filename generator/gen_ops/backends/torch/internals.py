"""Every private name of PyTorch that gen-ops uses, and why no public one will do."""

# mypy: disable-error-code="no-untyped-call, call-arg, attr-defined, unused-ignore"

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar, cast

import torch

if TYPE_CHECKING:
    _Function = TypeVar("_Function", bound=Callable[..., Any])


def registered_names() -> list[str]:
    """Such as `aten::add.Tensor`. `torch.ops` lists only the ops that have been used."""
    return torch._C._dispatch_get_all_op_names()


def all_schemas() -> list[Any]:
    return torch._C._jit_get_all_schemas()


def schema_of(op: Any) -> Any:
    return op._schema


def tags_of(schema: Any) -> list[torch.Tag]:
    """`torch.ops` has tags too, but cannot name every op."""
    found = torch._C._get_operation_overload(schema.name, schema.overload_name)
    return [] if found is None else found[2]


def custom_op_docstring(key: str) -> str:
    """`torch.library.custom_op` keeps its function, and so its docstring, to itself."""
    function = getattr(torch._library.custom_ops.OPDEFS.get(key), "_init_fn", None)
    return (inspect.getdoc(function) or "") if inspect.isroutine(function) else ""


def is_defined_in_python(op: Any) -> bool:
    return bool(getattr(op, "_defined_in_python", False))


def bare_call(op: Any) -> Callable[..., Any]:
    """The C++ function behind an overload. Calling it directly saves a Python frame."""
    call: Callable[..., Any] = op._op if type(op) is torch._ops.OpOverload else op
    return call


def write_count(tensor: torch.Tensor) -> int | None:
    """How often it or a view of it was written to. Inference tensors keep no count."""
    return None if tensor.is_inference() else tensor._version


def constant_result(function: _Function) -> _Function:
    """`torch.compiler.assume_constant_result`, which takes a second to import Dynamo."""
    vars(function)["_dynamo_marked_constant"] = True
    return function


def untraced(function: _Function) -> _Function:
    """`torch.compiler.disable`, which would import Dynamo at once too."""
    return cast("_Function", torch._disable_dynamo(function))
