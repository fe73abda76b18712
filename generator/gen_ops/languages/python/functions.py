"""The view of one generated function."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...model import Attr, Op, Passing
from . import docstrings, hints, names
from .descriptions import Description, deprecation, describe
from .dtype_lists import DTypeLists
from .entries import Entry, implementer, is_forwarder
from .layout import INDENT, around, lay_out
from .literals import literal, makes_calls, string, tuple_of
from .parameters import ParameterView, parameter_views
from .rendering import part_of_function
from .scope import Scope
from .specs import spec_call
from .style import Style


class AttrView(NamedTuple):
    key: str
    """The engine's name, quoted."""
    parameter: str


class CallView(NamedTuple):
    """What a function's body hands on, each argument by its parameter's name."""

    spec: str
    builder: str
    inputs: tuple[str, ...]
    attrs: tuple[AttrView, ...]
    output_count: str | None
    node_name: str | None


class DirectView(NamedTuple):
    lookup: str
    variable: str
    arguments: tuple[str, ...]


class ForwardView(NamedTuple):
    """The call by which a deprecated alias reaches its function."""

    callee: str
    arguments: tuple[str, ...]
    result: str | None
    """The alias's own result class, where the function's is in another module."""
    outputs: str
    """A variable for what that class is made from."""


class Shared(NamedTuple):
    """What the functions of one file have in common."""

    scope: Scope
    dtype_lists: DTypeLists
    results: dict[str, str]
    """The result classes so far, by op key."""
    aliases: list[str]
    """Statements that give functions further names."""


class FieldView(NamedTuple):
    name: str
    annotation: str
    hides_method: bool
    """Type checkers object to a field that replaces one of `tuple`'s methods."""


@dataclass(frozen=True, slots=True)
class ResultView:
    name: str
    base: str
    docstring: str
    fields: tuple[FieldView, ...]


@dataclass(frozen=True, slots=True)
class FunctionView:
    """Docstrings and statements come laid out and indented."""

    name: str
    op_name: str
    parameters: tuple[str, ...]
    hidden: bool
    deprecated: bool
    extra: Mapping[str, Any]
    parameter_extra: Mapping[str, Mapping[str, Any]]
    constants: tuple[str, ...]
    result: ResultView | None
    """The class to define before the function, if it needs one."""
    dispatch: str | None
    decorator: str | None
    declared: tuple[ParameterView, ...]
    returns: str
    docstring: str
    forward: ForwardView | None
    call: CallView | None
    direct: DirectView | None
    spec: str | None
    width: int

    @property
    def signature(self) -> str:
        return part_of_function("_signature", self, self.width)

    @property
    def body(self) -> str:
        return part_of_function("_chain", self, self.width)


def function_view(
    entry: Entry,
    entries: Sequence[Entry],
    shared: Shared,
    style: Style,
) -> FunctionView:
    """`entries` are all of the op's."""
    op, width, (scope, dtype_lists, results, _) = entry.op, style.width, shared
    spec_name = scope.claim(names.identifier("_" + entry.name.strip("_").upper()))
    description = describe(entry)
    warning, main = deprecation(entry, entries), implementer(entries)

    result = None
    if len(op.outputs) > 1:
        if op.key not in results:
            result = _result_view(entry, description, scope, width)
            results[op.key] = result.name
        returns = results[op.key]
    else:
        returns = hints.of_result(op, scope, style.engine)

    constants, statements = constants_apart(op, spec_name, scope, width)
    declared = parameter_views(op, entry.signature.parameters, constants, scope, style)
    forward = call = direct = spec = None
    if is_forwarder(entry, entries):
        forward = _forward(entry, main, shared)
        description = description._replace(body="")
    else:
        call = _call(entry, spec_name, scope)
        if style.engine.direct_calls:
            direct = _direct(entry, call, scope, style)
        value = spec_call(
            entry, constants, dtype_lists, results.get(op.key), entry is not main, scope
        )
        # Type checkers read a result class off the spec's own arguments.
        spec_type = "" if len(op.outputs) > 1 else f": {scope.spell('_Op')}[{returns}]"
        spec = lay_out(around(f"{spec_name}{spec_type} = ", value), width)
    return FunctionView(
        name=entry.name,
        op_name=op.name,
        parameters=tuple(p.name for p in entry.signature.parameters),
        hidden=entry.hidden,
        deprecated=entry.deprecated,
        extra=entry.extra,
        parameter_extra={
            p.name: p.member.extra if p.member else {}
            for p in entry.signature.parameters
        },
        constants=statements,
        result=result,
        dispatch=scope.spell("_dispatch") if style.dispatch else None,
        decorator=decorator(entry.name, warning, scope, width) if warning else None,
        declared=declared,
        returns=returns,
        docstring=_docstring(description, warning, style),
        forward=forward,
        call=call,
        direct=direct,
        spec=spec,
        width=width,
    )


def constants_apart(
    op: Op, prefix: str, scope: Scope, width: int
) -> tuple[dict[str, str], tuple[str, ...]]:
    """Names for the defaults that make calls, by attr, and the statements that set them."""
    apart = [attr for attr in op.attrs if makes_calls(attr.default)]
    chosen = {
        a.name: scope.claim(names.identifier(f"{prefix}_{a.name.upper()}"))
        for a in apart
    }
    values = (
        around(f"{chosen[a.name]} = ", literal(a.default, scope.spell)) for a in apart
    )
    return chosen, tuple(lay_out(value, width) for value in values)


def _docstring(description: Description, warning: str, style: Style) -> str:
    def make() -> str:
        lines = docstrings.function_lines(
            description, warning, style.width - len(INDENT)
        )
        return docstrings.quote(lines, INDENT)

    # Only long texts need the Markdown parser, and are worth remembering.
    if not description.body:
        return make()
    return style.memo.recall(f"docstring {description!r} {warning}", make)


def decorator(name: str, warning: str, scope: Scope, width: int) -> str:
    head = f"@{scope.spell('_deprecated')}("
    message = string(f"{name}() is deprecated. {warning}")
    if len(head + message) < width:
        return f"{head}{message})"
    return f"{head}\n{INDENT}{message}\n)"


def _result_view(
    entry: Entry, description: Description, scope: Scope, width: int
) -> ResultView:
    fields = tuple(
        FieldView(
            name,
            hints.of_output(entry.op, arg, scope),
            name in ("count", "index"),
        )
        for arg, name in zip(entry.op.outputs, entry.signature.fields.values())
    )
    lines = docstrings.result_lines(entry.name, description, width - len(INDENT))
    return ResultView(
        scope.claim(names.result_name(entry.written, entry.hidden)),
        scope.spell("NamedTuple"),
        docstrings.quote(lines, INDENT),
        fields,
    )


def _forward(entry: Entry, main: Entry, shared: Shared) -> ForwardView:
    scope, parameters = shared.scope, entry.signature.parameters
    callee, result = main.name, None
    if main.module != entry.module:
        callee = f"{scope.module_named(main.module)}.{callee}"
        result = shared.results.get(entry.op.key)
    elif any(parameter.name == callee for parameter in parameters):
        callee = scope.claim(f"_{callee}")
        shared.aliases.append(f"{callee} = {main.name}")
    arguments = tuple(argument(p.name, p.passing, p.name) for p in parameters)
    return ForwardView(callee, arguments, result, scope.unused("outputs"))


def argument(parameter: str, passing: Passing, value: str) -> str:
    if passing is Passing.KEYWORD:
        return f"{parameter}={value}"
    return "*" * (passing is Passing.STARRED) + value


def _call(entry: Entry, spec_name: str, scope: Scope) -> CallView:
    signature = entry.signature
    return CallView(
        spec_name,
        scope.spell("_NodeBuilder"),
        tuple(signature.inputs.values()),
        tuple([AttrView(string(key), name) for key, name in signature.attrs.items()]),
        signature.named("output_count"),
        signature.named("node_name"),
    )


def _direct(entry: Entry, call: CallView, scope: Scope, style: Style) -> DirectView:
    if "direct" in style.engine.support:
        arguments = _in_order(entry, call)
    else:
        arguments = _grouped(call, style.width)
    return DirectView(scope.spell("_direct"), scope.unused("call"), tuple(arguments))


def _in_order(entry: Entry, call: CallView) -> list[str]:
    op, signature = entry.op, entry.signature
    if op.order is None:
        return [*call.inputs, *(attr.parameter for attr in call.attrs)]
    arguments = []
    for member, (key, passing) in zip(op.members_in(op.order), op.order.slots):
        value = (signature.attrs if isinstance(member, Attr) else signature.inputs)[key]
        if passing is not Passing.KEYWORD:
            arguments.append(value)
        elif names.identifier(key) == key:
            arguments.append(f"{key}={value}")
        else:
            arguments.append(f"**{{{string(key)}: {value}}}")
    return arguments


def _grouped(call: CallView, width: int) -> list[str]:
    """As `Chain` documents them."""
    groups = tuple_of(call.inputs), tuple_of([attr.parameter for attr in call.attrs])
    arguments = [
        lay_out(group, width, INDENT * 3, ",").strip()[:-1] for group in groups
    ]
    return [*arguments, *filter(None, (call.node_name or "None", call.output_count))]
