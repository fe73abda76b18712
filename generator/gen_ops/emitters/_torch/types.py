"""Definitions in PyTorch's own terms, for the styles that call `torch.ops` with no runtime."""

from __future__ import annotations

from collections.abc import Container, Iterable
from dataclasses import replace
from typing import Any

from ...api import ApiOptions
from ...diagnostics import Place, Problems, hint
from ...languages.python.literals import ModuleConstant
from ...languages.python.names import is_python_name
from ...model import (
    BROKEN,
    KINDS,
    NO_DEFAULT,
    NONE,
    Arg,
    Attr,
    AttrType,
    Kind,
    Layout,
    ListOf,
    ObjectOf,
    Op,
    Passing,
    UnionOf,
    ValueOf,
)
from ...model.layouts import Slot
from ...runtime.specs.attr_types import leaves_of, members_of

OPTIONS = ApiOptions(
    one_module=True,
    plain_results=True,
    brief_docs=True,
    runs_rules=True,
    input_annotation="{torch}.Tensor",
    output_annotation="{torch}.Tensor",
    attr_annotations={"type": "{torch}.dtype"},
)

_DTYPES = (
    "bool uint1 uint2 uint3 uint4 uint5 uint6 uint7 uint8 uint16 uint32 uint64 int1 int2 "
    "int3 int4 int5 int6 int7 int8 int16 int32 int64 float16 bfloat16 float32 float64 "
    "float8_e4m3fn float8_e4m3fnuz float8_e5m2 float8_e5m2fnuz float8_e8m0fnu "
    "float4_e2m1fn_x2 complex32 complex64 complex128 qint8 quint8 qint32 quint4x2 "
    "quint2x4 bits1x8 bits2x4 bits4x2 bits8 bits16"
)
_LAYOUTS = "strided sparse_coo sparse_csr sparse_csc sparse_bsr sparse_bsc jagged"
_FORMATS = "contiguous_format preserve_format channels_last channels_last_3d"

CONSTANTS: dict[AttrType, list[str]] = {
    KINDS["type"]: _DTYPES.split(),
    ObjectOf("torch.layout"): _LAYOUTS.split(),
    ObjectOf("torch.memory_format"): _FORMATS.split(),
}
"""By type, the objects that definitions know by name. `torch.ops` takes no such name."""

_RESULT_KINDS = ("string", "int", "float", "bool", "complex", "number")
_KINDS = (*_RESULT_KINDS, "type")


def in_torch_terms(op: Op, problems: Problems) -> Op:
    """The op with PyTorch's objects for its dtypes, layouts and memory formats."""
    for arg in op.outputs:
        if isinstance(arg.type, ValueOf):
            # PyTorch returns a dtype as its number.
            _refuse_kinds(
                arg.type.value, _RESULT_KINDS, "result", arg.place("type"), problems
            )
    return replace(op, attrs=tuple(_attr(attr, problems) for attr in op.attrs))


def as_in_the_schema(defined: Op) -> Op:
    """The op with the parameters of `torch.ops`, whatever choices its definition makes."""
    unchosen: dict[str, Any] = {"rename_to": None, "no_default": False}
    inputs = [replace(arg, default=NO_DEFAULT, **unchosen) for arg in defined.inputs]
    attrs = [replace(attr, **unchosen) for attr in defined.settable_attrs()]
    op = replace(defined, inputs=tuple(inputs), attrs=tuple(attrs), output_count=False)
    members: list[Arg | Attr] = [*inputs, *attrs]
    order = op.order or Layout(tuple(Slot(m.name, Passing.EITHER) for m in members))
    slots, is_positional, is_needed = [], False, False
    for (name, passing), member in reversed([*zip(order.slots, op.members_in(order))]):
        if passing is not Passing.KEYWORD:
            # One such as `from` cannot go by keyword, and so neither can those before it.
            is_positional |= not is_python_name(name)
            passing = Passing.POSITION if is_positional else Passing.EITHER
            if is_needed and isinstance(member, Attr):
                attrs[attrs.index(member)] = replace(member, default=NO_DEFAULT)
            is_needed |= member is None or not (member.optional or member.has_default)
        slots.append(Slot(name, passing))
    order = Layout(tuple(reversed(slots)))
    return replace(op, attrs=tuple(attrs), order=order, signature=None, arg_order=())


def in_pytorch(dtypes: Iterable[Any]) -> list[Any]:
    """PyTorch's objects for dtypes. A group such as `floating` has other engines' too."""
    return [
        ModuleConstant("torch", dtype) if isinstance(dtype, str) else dtype
        for dtype in dtypes
        if not isinstance(dtype, str) or dtype in CONSTANTS[KINDS["type"]]
    ]


def _refuse_kinds(
    declared: AttrType,
    known: Container[str],
    noun: str,
    place: Place | None,
    problems: Problems,
) -> None:
    for leaf in leaves_of(declared):
        if (
            isinstance(leaf, Kind)
            and leaf not in (NONE, BROKEN)
            and leaf.name not in known
        ):
            message = (
                f"a PyTorch op has no {noun} of type {leaf}, so this style has none"
            )
            problems.error(place, message)


def _attr(attr: Attr, problems: Problems) -> Attr:
    leaves = leaves_of(attr.type)
    _refuse_kinds(attr.type, _KINDS, "attr", attr.place("type"), problems)
    named = next((leaf for leaf in leaves if leaf in CONSTANTS), None)
    if named is None:
        return attr
    names = CONSTANTS[named]
    if attr.allowed and not in_pytorch(attr.allowed):
        problems.error(attr.place("allowed"), "PyTorch has none of these dtypes")

    def constant(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(constant, value))
        if not isinstance(value, str):
            return value
        if value not in names:
            message = f"the default of {attr.name!r}: there is no torch.{value}"
            problems.error(attr.place("default"), message + hint(value, names))
        return ModuleConstant("torch", value)

    return replace(
        attr,
        type=_without_strings(attr.type),
        default=constant(attr.default),
    )


def _without_strings(declared: AttrType) -> AttrType:
    if isinstance(declared, ListOf):
        return ListOf(_without_strings(declared.item))
    if not isinstance(declared, UnionOf):
        return declared
    kept = [m for m in members_of(declared) if m is not KINDS["string"]]
    members = tuple(map(_without_strings, kept))
    return UnionOf(members) if len(members) > 1 else members[0]
