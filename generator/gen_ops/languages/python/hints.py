"""Type annotations for parameters and results."""

from __future__ import annotations

from ...engines.engine import Engine
from ...model import KINDS, Arg, Attr, Op
from .layout import Brackets, Code, around
from .literals import literal
from .scope import Scope
from .signatures import Parameter


def of_parameter(op: Op, parameter: Parameter, scope: Scope, engine: Engine) -> Code:
    member = parameter.member
    if member is None:
        return scope.fill(
            "{str} | None" if parameter.role == "node_name" else "{int} | None"
        )
    if isinstance(member, Attr):
        code = _of_attr(member, scope, engine)
        takes_none = member.type is KINDS["shape"]
    else:
        code = scope.fill(
            "{Sequence}[{TensorLike}]" if op.is_list(member) else "{TensorLike}"
        )
        takes_none = False
    return around("", code, " | None") if member.optional and not takes_none else code


def _of_attr(attr: Attr, scope: Scope, engine: Engine) -> Code:
    item: Code
    if attr.allowed and attr.kind in ("string", "int"):
        choices = [str(literal(value)) for value in attr.allowed]
        item = Brackets(scope.spell("Literal") + "[", choices, "]")
        if len(choices) == 1:  # a trailing comma would not hold it open
            item = str(item)
    else:
        usual = KINDS[attr.kind].annotation
        defaults = attr.default if isinstance(attr.default, tuple) else (attr.default,)
        if any(isinstance(value, bytes) for value in defaults):
            usual = "{str} | {bytes}"
        item = scope.fill(engine.attr_annotations.get(attr.kind, usual))
    return f"{scope.spell('Sequence')}[{item}]" if attr.is_list else item


def of_output(op: Op, output: Arg, scope: Scope) -> str:
    return scope.fill("{list}[{Tensor}]" if op.is_list(output) else "{Tensor}")
