"""Fake kernels, which tell PyTorch's compilers what an op returns without running it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from ...api import NO_DEFAULT, Function, Parameter
from ...api.declarations import parameters_of
from ...api.rule_plans import with_rules
from ...api.signatures import as_rules_see_it, signature
from ...diagnostics import Problems
from ...languages.python import names
from ...languages.python.expressions import CodePrinter
from ...languages.python.file_scope import FileScope
from ...languages.python.literals import literal, string
from ...model import NONE, Attr, ListOf, Op, UnionOf
from ...model.names import claim, overloaded_name
from ...rules import rules_of
from ...rules.resolved import terms_of
from ...rules.tree import REST, Name, Wildcard, names_in
from ..emitter import Request
from .file import attribute, has_no_keyword, namespace_of
from .steps import Helpers, templates
from .tensors import Tensors
from .types import OPTIONS, as_in_the_schema, in_torch_terms


class FakeView(NamedTuple):
    name: str
    parameters: tuple[str, ...]
    returns: str
    setup: tuple[str, ...]
    results: tuple[str, ...]
    register: str
    op: tuple[str, str, str]
    """Its namespace, its name and its overload."""


def ops_with_fakes(request: Request) -> list[Op]:
    """Those whose outputs all have `like`, and no size that only the kernel knows."""
    ops = [own[0].op for own in request.api.ops.values() if not own[0].op.sizes]
    return [op for op in ops if op.outputs and all(arg.like for arg in op.outputs)]


def fake_kernels(request: Request) -> list[Function]:
    """They have the engine's own parameters."""
    wanted = ops_with_fakes(request)
    defined = {op.key: op for op in request.defined.ops} if wanted else {}
    return [_kernel(op, defined[op.key], request) for op in wanted]


def _kernel(wrapped: Op, defined: Op, request: Request) -> Function:
    """PyTorch leaves out an argument that has the schema's default, whatever overrides say."""
    rules = rules_of(wrapped, request.library.dtypes, Problems())
    assert rules is not None
    op = in_torch_terms(as_in_the_schema(defined), request.problems)
    parameters, plan = signature(op, None, OPTIONS, request.problems)
    plan = with_rules(
        plan, replace(rules, settled=()), {}, {p.name for p in parameters}
    )
    name = names.function_name(overloaded_name(op.name, op.overload), False).strip("_")
    return Function(op, "", f"_{name}_fake", False, None, parameters, plan, name, {})


def fakes_source(
    kernels: Iterable[Function],
    namespace: str | None,
    scope: FileScope,
    helpers: Helpers,
) -> str:
    """`namespace` is the name that `--ops-from` imports."""
    views = [_view(kernel, namespace, scope, helpers) for kernel in kernels]
    return templates().render("_fakes.py.jinja", fakes=views) if views else ""


def _view(
    kernel: Function, namespace: str | None, scope: FileScope, helpers: Helpers
) -> FakeView:
    op, plan, torch = kernel.op, kernel.plan, scope.spell("torch")
    rules = plan.rules
    assert rules is not None
    terms = list(terms_of(rules.outputs))
    used = {name.name for name in names_in(*terms)}
    if Wildcard.REST in terms:
        used.add(REST)

    def dtype(held: str | Name) -> str:
        return plan.names[held.name] if isinstance(held, Name) else f"{torch}.{held}"

    code = CodePrinter(plan.names, rules.types, (), lambda name: helpers(f"_{name}"))
    tensors = Tensors(plan, code, dtype)
    sizes = {name: b for name, b in rules.kernel_sizes.items() if name in used}
    variables = {plan.names[name] for name in used} | set(plan.inputs.values())
    declared, setup = _parameters(kernel, variables, scope)
    for rule in rules.inputs:
        setup += filter(
            None, [tensors.read(rule, sizes, scope.unused("_"), unpack=True)]
        )
    results = [tensors.new(r, tensors.shape(r), scope.spell) for r in rules.outputs]
    if len(results) > 1:
        taken = kernel.variables
        targets = [claim(scope.unused(name), taken) for name in plan.fields.values()]
        setup += [f"{target} = {value}" for target, value in zip(targets, results)]
        results = targets

    owner = namespace or attribute(f"{torch}.ops", namespace_of(op), scope)
    returns = [f"{torch}.Tensor"] * len(op.outputs)
    return FakeView(
        scope.claim(kernel.name),
        tuple(declared),
        f"{scope.spell('tuple')}[{', '.join(returns)}]" if returns[1:] else returns[0],
        tuple(setup),
        tuple(results),
        helpers("_register_fake"),
        (owner, string(op.name), string(op.overload or "default")),
    )


def _parameters(
    kernel: Function, used: set[str], scope: FileScope
) -> tuple[list[str], list[str]]:
    """The declarations, and the statements that take a name such as `from` out of `**`."""
    named = tuple(
        _as_received(as_rules_see_it(p) if p.name in used else p)
        for p in kernel.parameters
        if not has_no_keyword(p)
    )
    declared = list(
        map(str, parameters_of(replace(kernel, parameters=named), scope, OPTIONS))
    )
    setup, keywords = [], claim("keywords", kernel.variables)
    if len(named) < len(kernel.parameters):
        declared.append(f"**{keywords}: {scope.spell('Any')}")
    for p in filter(has_no_keyword, kernel.parameters):
        if p.member is None or p.name not in used:
            continue
        key = string(p.member.name)
        if p.default is NO_DEFAULT:
            setup.append(f"{p.name} = {keywords}[{key}]")
        else:
            setup.append(
                f"{p.name} = {keywords}.get({key}, {literal(p.default, scope.spell)})"
            )
    return declared, setup


def _as_received(parameter: Parameter) -> Parameter:
    """A kernel gets a list for `int[2]`, even if the caller gave one int."""
    attr = parameter.member
    if not isinstance(attr, Attr) or not isinstance(attr.type, UnionOf):
        return parameter
    members = attr.type.members
    kept = tuple(m for m in members if isinstance(m, ListOf) or m is NONE)
    if not any(isinstance(member, ListOf) for member in members):
        return parameter
    declared = UnionOf(kept) if len(kept) > 1 else kept[0]
    return parameter._replace(member=replace(attr, type=declared))
