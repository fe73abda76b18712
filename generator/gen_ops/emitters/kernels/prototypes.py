"""The C++ function that an author must write for an op."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from ...languages.cpp import layout, names
from ...model import Arg, Op
from ..emitter import Request
from .kernels import Kernel, kernels_of
from .types import ATTR_TYPES, CPP_TYPES, DTYPES, is_type


class CppParameter(NamedTuple):
    name: str
    type: str
    argument: str
    """What the table passes, from its `call`."""


def parameters(kernel: Kernel, type_names: Mapping[str, str]) -> list[CppParameter]:
    """Those after the context. `type_names` has the C++ name of each type attr."""
    op, found = kernel.op, []

    def tensor(arg: Arg, form: str, getter: str, index: int) -> CppParameter:
        dtype = kernel.dtype_of(arg)
        item = DTYPES[dtype].cpp if kernel.is_fixed(arg) else type_names[dtype]
        return CppParameter(
            arg.name, form.format(item), f"call.{getter}<{item}>({index})"
        )

    for index, arg in enumerate(op.inputs):
        if arg.ref:
            found.append(tensor(arg, "Out<{}>", "ref_input", index))
        elif op.takes_none(arg):
            found.append(tensor(arg, "std::optional<In<{}>>", "optional_input", index))
        else:
            found.append(tensor(arg, "In<{}>", "input", index))
    for index, attr in enumerate(kernel.attrs):
        if not is_type(attr):
            value = attr_value(kernel, index, "call")
            found.append(CppParameter(attr.name, ATTR_TYPES[attr.type].cpp, value))
    for index, arg in enumerate(op.outputs):
        if any(map(kernel.is_chosen, kernel.shape_of(arg) or ())):
            found.append(tensor(arg, "Unsized<{}>", "unsized_output", index))
        else:
            found.append(tensor(arg, "Out<{}>", "output", index))
    return found


def attr_value(kernel: Kernel, index: int, owner: str) -> str:
    spelt = ATTR_TYPES[kernel.attrs[index].type]
    value = f"{owner}.attr({index}).{spelt.member}"
    return f"{value} != 0" if spelt.kind == "bool" else value


def declaration(kernel: Kernel) -> list[str]:
    """Its template line, if it has one, and the function on one line."""
    taken = set(CPP_TYPES)

    def claimed(wanted: list[str]) -> list[str]:
        return names.claim_all(wanted, list(map(names.variable, wanted)), taken)

    types = dict(zip(kernel.types, claimed(list(kernel.types))))
    found = parameters(kernel, types)
    *own, context = claimed([*(p.name for p in found), "context"])
    listed = [f"Context& {context}", *(f"{p.type} {n}" for p, n in zip(found, own))]
    function = f"void {kernel.cpp_name}({', '.join(listed)});"
    head = ", ".join(f"class {name}" for name in types.values())
    return [f"template <{head}>", function] if types else [function]


def explain(request: Request, op: Op) -> str:
    kernel = next(each for each in kernels_of(request) if each.op.key == op.key)
    where = f"the namespace {op.domain}" if op.domain else "the package's namespace"
    code = layout.fit("\n".join(declaration(kernel)))
    return f"Its kernel, in {where}, with the types of <gen_ops/kernel.h>:\n\n{code}"
