"""Checks that each name in an expression has a value, and each operand the right type."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from ..diagnostics import Problems, hint
from ..model import BROKEN, KINDS, NONE, Attr, AttrType, ListOf, ObjectOf, Op
from ..runtime.specs.attr_types import members_of
from .tree import Arithmetic, Comparison, Expression, Logic, Name, Number

_SCALARS: dict[AttrType, str] = {
    KINDS["int"]: "int",
    ObjectOf("torch.SymInt"): "int",
    KINDS["float"]: "float",
    KINDS["number"]: "float",
    ObjectOf("torch.SymFloat"): "float",
    KINDS["bool"]: "bool",
    ObjectOf("torch.SymBool"): "bool",
}
_NOUNS = {"int": "an int", "float": "a number", "bool": "a condition"}
_DIVISIONS = ("//", "%", "ceil_div")


def scalar_type(declared: AttrType) -> str | None:
    """`int`, `float` or `bool`, if every value but None is of that one type."""
    types = {_SCALARS.get(m) for m in members_of(declared) if m is not NONE}
    return types.pop() if len(types) == 1 else None


def _item_type(declared: AttrType) -> str | None:
    """The same for a list's items. PyTorch's `int[2]` also takes one int for them all."""
    members = [member for member in members_of(declared) if member is not NONE]
    items = [m.item if isinstance(m, ListOf) else m for m in members]
    types = {None if NONE in members_of(item) else scalar_type(item) for item in items}
    return types.pop() if len(types) == 1 and items != members else None


def misuse(name: str, op: Op, attrs: Mapping[str, Attr]) -> str | None:
    """Why a name that is none of `attrs` cannot be that of a size either."""
    if any(arg.name == name for arg in op.inputs):
        return f"{name!r} is a tensor; name its sizes in its 'shape', and use those"
    if any(size.name.text == name for size in op.sizes):
        return f"the kernel chooses {name!r}, so it can only be a whole item of an output's shape"
    if op.attr(name) is not None:
        return f"the inputs determine {name!r}, so a rule cannot use it"
    for written, attr in attrs.items():
        if attr.rename_to == name:
            return f"rules use the engine's names; did you mean {written!r}?"
    return None


class TypeChecker:
    def __init__(
        self,
        op: Op,
        attrs: Mapping[str, Attr],
        sizes: Collection[str],
        problems: Problems,
    ) -> None:
        """`sizes` are the names that hold an int, whatever attr they may also be."""
        self._op, self._attrs, self._sizes, self._problems = op, attrs, sizes, problems
        self.types: dict[str, str] = {}

    def require(self, expression: Expression, wanted: str) -> str | None:
        """Returns its type, or None after an error. An int will do for a `float`."""
        found = self._type_of(expression)
        if found in (None, wanted) or (found, wanted) == ("int", "float"):
            return found
        message = f"this is {_NOUNS[found or wanted]}, where {_NOUNS[wanted]} is needed"
        if wanted == "bool":
            message += "; compare it, as in n > 0"
        elif found == "bool" and isinstance(expression, Name):
            message += f"; write `{expression.name}` or `not {expression.name}` alone"
        self._problems.error(expression.place, message)
        return None

    def _type_of(self, node: Expression) -> str | None:
        if isinstance(node, Number):
            return "int"
        if isinstance(node, Name):
            return self._name(node)
        wanted = "bool" if isinstance(node, Logic) else "float"
        types = {self.require(operand, wanted) for operand in node.operands}
        if isinstance(node, (Comparison, Logic)):
            return "bool"
        assert isinstance(node, Arithmetic)
        if node.operator in _DIVISIONS and node.operands[1] == Number(0):
            self._problems.error(node.operands[1].place, "this divides by zero")
        return None if None in types else "float" if "float" in types else "int"

    def _name(self, node: Name) -> str | None:
        name, attr = node.name, self._attrs.get(node.name)
        found = problem = None
        if name in self._sizes and node.index is None:
            found = "int"
        elif name in self._sizes:
            problem = f"{name!r} is one size, so it has no items"
        elif attr is None:
            problem = misuse(name, self._op, self._attrs) or self._unknown(name)
        elif self._op.takes_none(attr):
            problem = f"{name!r} may be None, so a rule cannot use it"
        elif attr.type is not BROKEN:
            found = (scalar_type if node.index is None else _item_type)(attr.type)
            if found is None:
                problem = (
                    f"{name!r} is {attr.type}, so a rule cannot use it in this way"
                )
            if found is None and _item_type(attr.type):
                problem = f"{name!r} is a list; name one item, as in {name}[0]"
        if problem:
            self._problems.error(node.place, problem)
        if found:
            self.types[name] = found
        return found

    def _unknown(self, name: str) -> str:
        near = hint(name, [*self._attrs, *(s for s in self._sizes if s != "...")])
        if "did you mean" not in near:
            near = (
                "; make it a whole item in the shape of a required input, or both add it "
                "to the 'signature' and use it in an input's shape. For a kernel, make it "
                "an int attr, or name it under 'sizes' if the kernel chooses it"
            )
        return f"unknown name {name!r}: nothing gives this size{near}"
