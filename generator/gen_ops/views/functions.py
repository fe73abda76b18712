"""The view of one generated function."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..backends import Traits
from ..model import Attr
from ..runtime.spec import NO_DEFAULT
from . import docstrings, hints, names
from .api import Entry
from .descriptions import Description, deprecation, describe
from .layout import INDENT, Brackets, Code, around, lay_out, lay_out_return
from .literals import literal, makes_calls, string
from .scope import Scope
from .signatures import Parameter
from .specs import spec_call


class Style(NamedTuple):
    """What shapes the code besides the ops."""

    width: int
    traits: Traits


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
    signature: str
    docstring: str
    body: str
    spec: str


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
        returns = scope.fill(style.traits.no_output)

    apart = [attr for attr in op.attrs if makes_calls(attr.default)]
    constants = {
        attr.name: scope.claim(names.identifier(f"{spec_name}_{attr.name.upper()}"))
        for attr in apart
    }
    parameters = _parameters(entry, constants, scope, style)
    spec = spec_call(
        entry, constants, results.get(op.key), entry is not entries[0], scope
    )
    lines = docstrings.function_lines(description, warning, width - len(INDENT))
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
        signature=lay_out(
            Brackets(f"def {entry.name}(", parameters, f") -> {returns}:"), width
        ),
        docstring=docstrings.quote(lines, INDENT),
        body=lay_out_return(_chain(entry, spec_name, scope), width),
        spec=lay_out(
            around(f"{spec_name}: {scope.spell('_Op')}[{returns}] = ", spec), width
        ),
    )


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
) -> list[Code]:
    parameters = entry.signature.parameters
    rows = [_parameter(entry, p, constants, scope, style) for p in parameters]
    star = next((i for i, p in enumerate(parameters) if p.keyword_only), None)
    return rows if star is None else [*rows[:star], "*", *rows[star:]]


def _parameter(
    entry: Entry,
    parameter: Parameter,
    constants: Mapping[str, str],
    scope: Scope,
    style: Style,
) -> Code:
    annotation = hints.of_parameter(entry.op, parameter, scope, style.traits)
    if parameter.default is NO_DEFAULT:
        return around(f"{parameter.name}: ", annotation)
    member = parameter.member
    constant = constants.get(member.name) if isinstance(member, Attr) else None
    default = constant or literal(parameter.default, scope.spell)
    if isinstance(default, Brackets):
        return around(f"{parameter.name}: {annotation} = ", default)
    return around(f"{parameter.name}: ", annotation, f" = {default}")


def _chain(entry: Entry, spec_name: str, scope: Scope) -> list[str]:
    signature = entry.signature
    chain = [
        f"{scope.spell('_NodeBuilder')}({spec_name}, {signature.named('node_name')})"
    ]
    chain += [f".Input({name})" for name in signature.inputs.values()]
    chain += [
        f".Attr({string(attr)}, {name})" for attr, name in signature.attrs.items()
    ]
    if count := signature.named("output_count"):
        chain.append(f".OutputCount({count})")
    return [*chain, ".Finalize()"]
