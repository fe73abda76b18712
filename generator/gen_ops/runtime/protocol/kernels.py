"""A backend made of Python functions."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from ..specs.ops import AttrSpec, OpSpec, spec_of
from .backend import Backend
from .node import Node

if TYPE_CHECKING:
    _Function = TypeVar("_Function", bound=Callable[..., Any])


@dataclass(frozen=True, slots=True)
class _Kernel:
    function: Callable[..., Any]
    spec: OpSpec | None
    """The op of the wrapper that it was registered for, if any."""


class Kernels(Backend):
    """Runs each op by the function registered for it."""

    def __init__(self) -> None:
        self._kernels: dict[str, dict[object, _Kernel]] = {}
        """By an op's key, then by its `_form`. A kernel registered by name is under None."""
        self._found: dict[OpSpec, _Kernel | None] = {}
        self._keywords: dict[OpSpec, tuple[dict[str, str], list[AttrSpec]]] = {}

    def register(
        self, op: str | Callable[..., Any]
    ) -> Callable[[_Function], _Function]:
        """Decorates the kernel of an op, given its engine name or its wrapper.

        A kernel gets the inputs by position, in the engine's order, and by keyword the
        attrs that it names; with `**attrs`, all of them. A call that moves any other attr
        from its default is refused. Given a name, it replaces every kernel for that name.
        Given a wrapper, it serves only the ops that also have its inputs and attrs.
        """
        key, spec = (
            (op, None) if isinstance(op, str) else (spec_of(op).key, spec_of(op))
        )

        def decorate(kernel: _Function) -> _Function:
            forms = self._kernels.get(key, {}) if spec else {}
            self._kernels[key] = {**forms, spec and _form(spec): _Kernel(kernel, spec)}
            self._found.clear()
            self._keywords.clear()
            return kernel

        return decorate

    def supports(self, spec: OpSpec) -> bool:
        return self._kernel_for(spec) is not None

    def execute(self, node: Node) -> Any:
        spec = node.spec
        kernel = self._kernel_for(spec)
        if kernel is None:
            detail = " with these inputs and attrs" if spec.key in self._kernels else ""
            raise NotImplementedError(
                f"{spec.function}(): this backend has no kernel for {spec.key}{detail}; "
                f"register one with @backend.register({spec.key!r}), or give the op a "
                "decomposition"
            )
        if spec not in self._keywords:
            self._keywords[spec] = _keywords(spec, kernel)
        keywords, others = self._keywords[spec]
        for attr in others:
            if attr.name in node.attrs and not self._may_ignore(attr, node):
                raise NotImplementedError(
                    f"{spec.function}(): the kernel for {spec.key} does not take the "
                    f"attr {attr.param}, so it would ignore its value; register a "
                    "kernel that has this parameter"
                )
        attrs = {key: node.attrs.get(name) for key, name in keywords.items()}
        return kernel.function(*node.inputs, **attrs)

    def _may_ignore(self, attr: AttrSpec, node: Node) -> bool:
        """Every call sets a required attr, so a kernel can only lack one on purpose."""
        if attr.has_default:
            return repr(node.attrs[attr.name]) == repr(attr.default)
        return not attr.optional

    def _kernel_for(self, spec: OpSpec) -> _Kernel | None:
        forms = self._kernels.get(spec.key)
        if forms is None:
            return None
        if spec not in self._found:
            self._found[spec] = forms.get(_form(spec)) or forms.get(None)
        return self._found[spec]


def _form(spec: OpSpec) -> object:
    """An op's inputs and attrs, less what a package may choose, such as defaults."""
    inputs = [
        (a.name, a.type, a.count, a.variadic, a.optional, a.nullable, a.scalars)
        for a in spec.inputs
    ]
    return tuple(inputs), frozenset((attr.name, attr.type) for attr in spec.attrs)


def _keywords(spec: OpSpec, kernel: _Kernel) -> tuple[dict[str, str], list[AttrSpec]]:
    """The attr for each keyword of `kernel`, and the settable attrs that it lacks."""
    parameters = list(inspect.signature(kernel.function).parameters.values())
    positional = [p for p in parameters if p.kind <= p.POSITIONAL_OR_KEYWORD]
    taken_by_inputs = {p.name for p in positional[: len(spec.inputs)]}
    free = {
        p.name for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
    }
    free -= taken_by_inputs
    chosen = {name: name for name in spec.attr if name in free}
    # The kernel may use the Python names of its wrapper, which another package lacks.
    for attr in (*(kernel.spec.attrs if kernel.spec else ()), *spec.attrs):
        # An engine name such as `lambda` cannot be a parameter.
        for spelling in (f"{attr.name}_", attr.param):
            if spelling in free and attr.name not in chosen.values():
                chosen.setdefault(spelling, attr.name)
    if any(p.kind is p.VAR_KEYWORD for p in parameters):
        rest = [name for name in spec.attr if name not in chosen.values()]
        chosen.update({name: name for name in rest if name not in taken_by_inputs})
    covered = spec.inferred.union(chosen.values())
    return chosen, [attr for attr in spec.attrs if attr.name not in covered]
