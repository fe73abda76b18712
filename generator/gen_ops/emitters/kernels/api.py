"""The functions of each engine's module. They have the same names and parameters."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from ...api import Api, ApiOptions, build_api
from ...api.new_values import with_new_values
from ...diagnostics import Problems
from ...languages import prose
from ...model import Arg, DType, Op
from ...model.names import claim
from ...rules import rules_of
from .._torch.types import OPTIONS, in_torch_terms
from ..emitter import Request
from .refusals import refusals
from .types import allowed_dtypes, is_type


class EngineModule(NamedTuple):
    title: str
    options: ApiOptions
    as_called: Callable[[Op], Op]
    """The op as this engine's callers see it."""


def _with_sizes(op: Op) -> Op:
    """JAX needs static shapes, so it pads an output and returns the true size too."""
    taken, sizes = {arg.name for arg in op.outputs}, []
    for size in op.sizes:
        name = size.name.text
        padded = [
            f"`{arg.name}`" for arg in op.outputs if size.name in (arg.shape or ())
        ]
        text = (
            f"The true size `{name}` of {prose.joined(padded)}. That axis is padded "
            f"with zeros to `{size.at_most.text}` items."
        )
        sizes.append(
            Arg(name=claim(name, taken), type=DType("int64"), description=text)
        )
    return replace(op, outputs=(*op.outputs, *sizes))


MODULES = {
    "torch": EngineModule(
        "PyTorch", OPTIONS, lambda op: in_torch_terms(op, Problems())
    ),
    "jax": EngineModule(
        "JAX",
        OPTIONS._replace(
            input_annotation="{ArrayLike}",
            output_annotation="{jax}.Array",
            attr_annotations={"type": "{DTypeLike}"},
        ),
        lambda op: _with_sizes(with_new_values(op)),
    ),
    "tensorflow": EngineModule(
        "TensorFlow",
        OPTIONS._replace(
            input_annotation="{TensorLike}",
            output_annotation="{tensorflow}.Tensor",
            attr_annotations={"type": "{tensorflow}.DType | {str}"},
        ),
        with_new_values,
    ),
}


def kernels_api(request: Request) -> Api:
    """That of PyTorch, which stands for the package in `diff`, `docs` and `show`."""
    library = request.library
    for op in (op for op in library.ops if op.visibility != "skip"):
        # Reading has reported the errors in the rules themselves.
        for place, message in refusals(op, rules_of(op, library.dtypes, Problems())):
            request.error(message, place)
    request.problems.raise_errors()
    return module_api(request, "torch", request.problems)


def module_api(request: Request, engine: str, problems: Problems) -> Api:
    module, library = MODULES[engine], request.library
    by_position = bool(request.options["positional-attrs"])
    options = module.options._replace(positional_attrs=by_position, has_kernels=True)
    ops = [op for op in library.ops if op.visibility != "skip"]
    called = tuple(module.as_called(_with_known_dtypes(op)) for op in ops)
    return build_api(replace(library, ops=called), options, problems)


def _with_known_dtypes(op: Op) -> Op:
    """So that the docs promise no dtype that kernels lack."""
    attrs = (
        replace(a, allowed=allowed_dtypes(a)) if is_type(a) else a for a in op.attrs
    )
    return replace(op, attrs=tuple(attrs))
