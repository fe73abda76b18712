"""Reads and checks an op's `gradient`, which is a call of another op."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

from ..diagnostics import GenOpsError, Place, Problems, failure, hint, plural
from ..model import Arg, Attr, DType, Member, Op, RuleText
from ..runtime.specs.dtypes import FAMILY
from .tensors import named, near_miss

_Member = TypeVar("_Member", bound=Member)
_FORM = (
    "a gradient is written like this: x, weight = norm_grad(grad(y), x, weight, eps)"
)


class GradientArgument(NamedTuple):
    role: str
    """An `input`, `output` or `attr`, the `grad` of an output, or the `dtype` of an input."""
    position: int
    """Among the op's inputs, its outputs, or the attrs that a call sets."""


class Gradient(NamedTuple):
    op: Op
    arguments: tuple[GradientArgument, ...]
    inputs: tuple[int, ...]
    """The input that each output of `op` is the gradient of."""


def families_of(op: Op, arg: Arg) -> set[str]:
    """Those of the dtypes that a tensor may have, such as `float` and `int`."""
    attr, dtype = op.type_attr(arg), arg.item_type
    names = [dtype.name] if isinstance(dtype, DType) else attr and attr.allowed
    return {FAMILY.get(name, "") for name in names or FAMILY}


def is_differentiable(op: Op, arg: Arg) -> bool:
    return arg.differentiable and bool(families_of(op, arg) & {"float", "complex"})


def gradient_of(
    op: Op, by_name: Mapping[str, Sequence[Op]], problems: Problems
) -> Gradient | None:
    """None if it has none, or a wrong one. `by_name` has all the ops."""
    if op.gradient is None:
        return None
    try:
        gradient = _Reader(op, op.gradient).read(by_name)
    except GenOpsError as error:
        problems.errors += error.problems
        return None
    for place, message in _gaps(op, gradient):
        problems.error(place, message)
    return gradient


class _Reader:
    def __init__(self, op: Op, rule: RuleText) -> None:
        self._op, self._rule = op, rule
        self._text = "".join(" " if c.isspace() else c for c in rule.text)

    def read(self, by_name: Mapping[str, Sequence[Op]]) -> Gradient:
        try:
            with warnings.catch_warnings(action="ignore"):
                statements = ast.parse(self._text).body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            statements = []
        match statements:
            case [ast.Assign([left], ast.Call(ast.Name() as name, arguments, []))]:
                targets = left.elts if isinstance(left, ast.Tuple) else [left]
                callee = self._callee(name, by_name)
                return Gradient(
                    callee,
                    self._arguments(callee, name, arguments),
                    self._inputs(callee, targets),
                )
        raise failure(_FORM, self._rule.place)

    def _refuse(self, node: ast.expr, message: str) -> GenOpsError:
        offset = len(self._text.encode()[: node.col_offset].decode())
        return failure(message, self._rule.at(offset))

    def _callee(self, node: ast.Name, by_name: Mapping[str, Sequence[Op]]) -> Op:
        name = node.id
        found = by_name.get(name) or by_name.get(name.removesuffix("_"), ())
        found = [op for op in found if op.domain == self._op.domain] or found
        if not found:
            near = hint(name, [other for other in by_name if other != self._op.name])
            raise self._refuse(
                node, f"there is no op {name!r} to be the gradient{near}"
            )
        if len(found) > 1:
            keys = " or ".join(op.key for op in found)
            raise self._refuse(node, f"{name!r} could be {keys}")
        callee = found[0]
        if callee.sizes or any(arg.ref for arg in callee.inputs):
            message = (
                f"{name} cannot be a gradient, since it has 'sizes' or a ref input"
            )
            raise self._refuse(node, message)
        return callee

    def _inputs(self, callee: Op, targets: Sequence[ast.expr]) -> tuple[int, ...]:
        op, positions = self._op, list[int]()
        for node in targets:
            arg = self._member(node, op.inputs, "input")
            if arg.ref:
                fault = "is written to, so it can have no gradient"
            elif not is_differentiable(op, arg):
                fault = "is not a differentiable tensor, so it can have no gradient"
            elif op.inputs.index(arg) in positions:
                fault = "stands twice"
            else:
                positions.append(op.inputs.index(arg))
                continue
            raise self._refuse(node, f"{arg.name!r} {fault}")
        if len(positions) != len(callee.outputs):
            raise failure(
                f"{callee.name} has {plural(len(callee.outputs), 'output')}, but the "
                f"left side names {plural(len(positions), 'input')}",
                self._rule.place,
            )
        return tuple(positions)

    def _arguments(
        self, callee: Op, name: ast.Name, nodes: Sequence[ast.expr]
    ) -> tuple[GradientArgument, ...]:
        wanted: list[Arg | Attr] = [*callee.inputs, *callee.settable_attrs()]
        if len(nodes) != len(wanted):
            names = ", ".join(member.name for member in wanted)
            message = (
                f"{callee.name} takes ({names}), not {plural(len(nodes), 'argument')}"
            )
            raise self._refuse(name, message)
        return tuple(
            (
                self._attr(node, member)
                if isinstance(member, Attr)
                else self._tensor(node, member, callee)
            )
            for node, member in zip(nodes, wanted)
        )

    def _tensor(self, node: ast.expr, wanted: Arg, callee: Op) -> GradientArgument:
        op = self._op
        match node:
            case ast.Call(ast.Name("grad"), [inner], []):
                output = self._member(inner, op.outputs, "output")
                if not is_differentiable(op, output):
                    message = f"{output.name!r} is not a differentiable tensor"
                    raise self._refuse(inner, message)
                return GradientArgument("grad", op.outputs.index(output))
        arg = self._member(node, (*op.inputs, *op.outputs), "input or output")
        if not any(arg is other for other in op.inputs):
            return GradientArgument("output", op.outputs.index(arg))
        if arg.ref:
            raise self._refuse(
                node, f"{arg.name!r} is written to, so its value is lost"
            )
        if op.takes_none(arg) and not callee.takes_none(wanted):
            message = f"{arg.name!r} is optional, so {wanted.name!r} of {callee.name} must be too"
            raise self._refuse(node, message)
        return GradientArgument("input", op.inputs.index(arg))

    def _attr(self, node: ast.expr, wanted: Attr) -> GradientArgument:
        op = self._op
        attr = self._member(node, op.attrs, "attr")
        if attr.type != wanted.type:
            message = f"{attr.name!r} is {attr.type}, but {wanted.name!r} must be {wanted.type}"
            raise self._refuse(node, message)
        if attr in op.settable_attrs():
            return GradientArgument("attr", op.settable_attrs().index(attr))
        for position, arg in enumerate(op.inputs):
            if op.type_attr(arg) is attr and not op.takes_none(arg):
                return GradientArgument("dtype", position)
        raise self._refuse(node, f"no required input gives {attr.name!r}")

    def _member(self, node: ast.expr, members: Sequence[_Member], noun: str) -> _Member:
        if not isinstance(node, ast.Name):
            raise self._refuse(node, f"expected the name of an {noun}; {_FORM}")
        found = named(node.id, members)
        if len(found) > 1:
            raise self._refuse(node, f"{node.id!r} is both an input and an output")
        if not found:
            near = near_miss(node.id, members)
            sizes = (size.text for arg in self._op.inputs for size in arg.shape or ())
            if node.id in sizes:
                near = "; to give the gradient a size, pass the input that has it"
            raise self._refuse(node, f"{self._op.name} has no {noun} {node.id!r}{near}")
        return found[0]


def _gaps(op: Op, gradient: Gradient) -> Iterator[tuple[Place | None, str]]:
    """What would make a derivative wrong in silence."""
    if any("complex" in families_of(op, arg) for arg in (*op.inputs, *op.outputs)):
        yield op.place("gradient"), (
            "an op with complex dtypes cannot have a 'gradient', since the engines "
            "differ on conjugation; list its real dtypes in 'allowed'"
        )
    cure = "or give it 'differentiable: false'"
    for position, arg in enumerate(op.inputs):
        if is_differentiable(op, arg) and position not in gradient.inputs:
            first = (
                "return its new value as an output"
                if arg.ref
                else "name it on the left side"
            )
            yield op.place(
                "gradient"
            ), f"the gradient lacks the input {arg.name!r}; {first}, {cure}"
    for position, arg in enumerate(op.outputs):
        if is_differentiable(op, arg) and ("grad", position) not in gradient.arguments:
            yield op.place(
                "gradient"
            ), f"the gradient does not use grad({arg.name}); pass it, {cure}"
