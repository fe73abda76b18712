"""Type annotations for parameters and results."""

from __future__ import annotations

from ..backends import Traits
from ..model import Arg, Attr, Op
from ..runtime.kinds import KINDS
from .layout import Brackets, Code, around
from .literals import literal
from .scope import Scope
from .signatures import Parameter


def of_parameter(op: Op, parameter: Parameter, scope: Scope, traits: Traits) -> Code:
    member = parameter.member
    if member is None:
        return scope.fill(
            "{str} | None" if parameter.role == "node_name" else "{int} | None"
        )
    if isinstance(member, Attr):
        code = _of_attr(member, scope, traits)
        takes_none = member.type == "shape"
    else:
        code = scope.fill(
            "{Sequence}[{TensorLike}]" if op.is_list(member) else "{TensorLike}"
        )
        takes_none = False
    return around("", code, " | None") if member.optional and not takes_none else code


def _of_attr(attr: Attr, scope: Scope, traits: Traits) -> Code:
    item: Code
    if attr.allowed and attr.kind in ("string", "int"):
        choices = [str(literal(value)) for value in attr.allowed]
        item = Brackets(scope.spell("Literal") + "[", choices, "]")
        if len(choices) == 1:  # a trailing comma would not hold it open
            item = str(item)
    elif attr.kind == "string":
        defaults = attr.default if isinstance(attr.default, tuple) else (attr.default,)
        has_bytes = any(isinstance(value, bytes) for value in defaults)
        item = scope.fill("{str} | {bytes}" if has_bytes else traits.string)
    else:
        item = scope.fill(KINDS[attr.kind].annotation)
    return f"{scope.spell('Sequence')}[{item}]" if attr.is_list else item


def of_output(op: Op, output: Arg, scope: Scope) -> str:
    return scope.fill("{list}[{Tensor}]" if op.is_list(output) else "{Tensor}")
