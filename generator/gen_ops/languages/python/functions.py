"""The view of one generated function."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...model import NO_DEFAULT, Attr
from . import docstrings, hints, names
from .api import Entry
from .descriptions import Description, deprecation, describe
from .layout import INDENT, Brackets, Code, around, laid_out_between, lay_out
from .literals import literal, makes_calls, string, tuple_of
from .rendering import part_of_function
from .scope import Scope
from .specs import spec_call
from .style import Style


class ParameterView(NamedTuple):
    """An annotation or default that is too long comes broken over several lines."""

    name: str
    annotation: str
    default: str | None
    starts_keywords: bool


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
    constants: tuple[str, ...]
    result: ResultView | None
    """The class to define before the function, if it needs one."""
    decorator: str | None
    declared: tuple[ParameterView, ...]
    returns: str
    docstring: str
    call: CallView
    direct: DirectView | None
    spec: str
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
    results: dict[str, str],
    scope: Scope,
    style: Style,
) -> FunctionView:
    """`entries` are all of the op's; `results` holds the module's classes by op."""
    op, width = entry.op, style.width
    spec_name = scope.claim(names.identifier("_" + entry.name.strip("_").upper()))
    description = describe(entry)
    warning = deprecation(entry, entries)

    result = None
    if len(op.outputs) > 1:
        if op.key not in results:
            result = _result_view(entry, description, scope, width)
            results[op.key] = result.name
        returns = results[op.key]
    elif op.outputs:
        returns = hints.of_output(op, op.outputs[0], scope)
    else:
        returns = scope.fill(style.engine.no_output)

    apart = [attr for attr in op.attrs if makes_calls(attr.default)]
    constants = {
        attr.name: scope.claim(names.identifier(f"{spec_name}_{attr.name.upper()}"))
        for attr in apart
    }
    declared = _parameters(entry, constants, scope, style)
    call = _call(entry, spec_name, scope)
    spec = spec_call(
        entry, constants, results.get(op.key), entry is not entries[0], scope
    )
    # Type checkers read a result class off the spec's own arguments.
    spec_type = "" if len(op.outputs) > 1 else f": {scope.spell('_Op')}[{returns}]"
    return FunctionView(
        name=entry.name,
        op_name=op.name,
        parameters=tuple(p.name for p in entry.signature.parameters),
        hidden=entry.hidden,
        deprecated=entry.deprecated,
        constants=tuple(
            lay_out(
                around(f"{constants[a.name]} = ", literal(a.default, scope.spell)),
                width,
            )
            for a in apart
        ),
        result=result,
        decorator=_decorator(entry, warning, scope, width) if warning else None,
        declared=declared,
        returns=returns,
        docstring=_docstring(description, warning, style),
        call=call,
        direct=_direct(call, scope, width) if style.engine.direct_calls else None,
        width=width,
        spec=lay_out(around(f"{spec_name}{spec_type} = ", spec), width),
    )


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


def _decorator(entry: Entry, warning: str, scope: Scope, width: int) -> str:
    head = f"@{scope.spell('_deprecated')}("
    message = string(f"{entry.name}() is deprecated. {warning}")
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


def _parameters(
    entry: Entry, constants: Mapping[str, str], scope: Scope, style: Style
) -> tuple[ParameterView, ...]:
    views = []
    after_star = False
    for parameter in entry.signature.parameters:
        name, _, member, value, keyword_only = parameter
        hint = hints.of_parameter(entry.op, parameter, scope, style.engine)
        default: Code | None = None
        if value is not NO_DEFAULT:
            constant = constants.get(member.name) if isinstance(member, Attr) else None
            default = constant or literal(value, scope.spell)
        annotation, shown = _declaration(name, hint, default, style.width)
        views.append(
            ParameterView(name, annotation, shown, keyword_only and not after_star)
        )
        after_star = keyword_only
    return tuple(views)


def _declaration(
    name: str, hint: Code, default: Code | None, width: int
) -> tuple[str, str | None]:
    """Of an annotation and a default, black breaks the last that has brackets."""
    if isinstance(default, Brackets):
        return str(hint), laid_out_between(f"{name}: {hint} = ", default, "", width)
    rest = "" if default is None else f" = {default}"
    return laid_out_between(f"{name}: ", hint, rest, width), default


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


def _direct(call: CallView, scope: Scope, width: int) -> DirectView:
    """Its arguments are in the order that `Chain` documents."""
    groups = tuple_of(call.inputs), tuple_of([attr.parameter for attr in call.attrs])
    arguments = [
        lay_out(group, width, INDENT * 3, ",").strip()[:-1] for group in groups
    ]
    arguments += filter(None, (call.node_name or "None", call.output_count))
    return DirectView(scope.spell("_direct"), scope.unused("call"), tuple(arguments))
