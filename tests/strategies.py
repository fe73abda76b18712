"""Valid definitions with hostile names, texts and defaults."""

import dataclasses
import keyword
import math

from hypothesis import strategies as st

from gen_ops.model import (
    KINDS,
    NONE,
    Arg,
    Attr,
    DType,
    Endpoint,
    Layout,
    ListOf,
    Method,
    ObjectOf,
    Op,
    OrNone,
    Passing,
    UnionOf,
    ValueOf,
    tidy,
)
from gen_ops.model.layouts import Slot
from gen_ops.runtime import TensorValue
from gen_ops.runtime.specs.dtypes import GROUPS

_OWN = (
    "name name_ self float int str list bool bytes object complex inf nan Tensor TensorLike "
    "Literal Sequence NamedTuple _NodeBuilder _Op _Arg _Attr _PACKAGE _deprecated annotations "
    "builtins count index output_count __class__ __all__ __x _ _fields T N x x_ ﬁ fi 2d"
)
_SHARP = [
    '"""',
    "'''",
    '"',
    "'",
    "\\",
    "\n",
    "\n\n",
    "\t",
    " ",
    "    ",
    "```",
    "`",
    "- ",
    "{{",
    "%}",
    "#",
    "# fmt: off",
    ":",
    "|",
    "\0",
    "\r",
    "\x0c",
    "\u2028",
    "张",
    "é",
    "word " * 20,
]

characters = st.characters(exclude_categories=["Cs"])
texts = st.lists(
    st.sampled_from(_SHARP) | st.text(characters, max_size=8), max_size=8
).map("".join)
docs = texts.map(tidy).map(tidy)
names = st.sampled_from([*keyword.kwlist, *_OWN.split(), "long_" * 20]) | st.text(
    characters, min_size=1, max_size=6
).map(str.strip).filter(bool)
integers = st.integers(-(2**63), 2**63 - 1)
floats = st.floats(allow_nan=False) | st.just(math.nan)
complexes = st.complex_numbers(allow_nan=False)
OWN_DTYPES = ("Posit8",)
dtypes = st.sampled_from(["float32", "int64", "string", "bfloat16", *OWN_DTYPES])
tensors = st.one_of(
    st.lists(items, max_size=3).map(
        lambda v, d=dtype: TensorValue(d, (len(v),), tuple(v))
    )
    for dtype, items in {
        "float64": floats,
        "int64": integers,
        "string": texts,
        "complex128": st.complex_numbers(allow_nan=False),
    }.items()
)
VALUES = {
    "string": texts | st.binary(max_size=4),
    "int": integers,
    "float": floats,
    "bool": st.booleans(),
    "complex": complexes,
    "number": st.booleans() | integers | floats | complexes,
    "type": dtypes,
    "shape": st.none() | st.lists(st.none() | st.integers(0, 9), max_size=3).map(tuple),
    "tensor": tensors,
}


data = st.recursive(
    st.none() | st.booleans() | st.integers() | floats | texts,
    lambda inner: st.lists(inner, max_size=2)
    | st.dictionaries(texts.filter("<<".__ne__), inner, max_size=2),
    max_leaves=3,
)
extras = st.dictionaries(st.sampled_from(["x-a", "x-'b"]), data, max_size=1)
objects = st.sampled_from(
    ["decimal.Decimal", "slice", "os.PathLike", "email.message.Message"]
).map(ObjectOf)
kinds = st.sampled_from([KINDS[name] for name in sorted(VALUES)])


@st.composite
def unions(draw, inner):
    """In an order in which no member reads a later one's default."""
    numbers = st.sampled_from(["", "int", "bool int float", "int complex", "number"])
    members = [KINDS[name] for name in draw(numbers).split()]
    for member in (inner.map(ListOf), st.just(KINDS["string"]), objects, st.just(NONE)):
        members += draw(st.lists(member, max_size=1))
    return UnionOf(tuple(members)) if len(members) > 1 else KINDS["int"]


attr_types = st.recursive(
    kinds, lambda inner: inner.map(ListOf) | unions(inner), max_leaves=3
)


def values_of(declared):
    if isinstance(declared, ListOf):
        return st.lists(values_of(declared.item), max_size=3).map(tuple)
    if isinstance(declared, UnionOf):
        written = [m for m in declared.members if not isinstance(m, ObjectOf)]
        return st.one_of(list(map(values_of, written)))
    return st.none() if declared is NONE else VALUES[declared.name]


@st.composite
def _common(draw, name):
    return {
        "name": name,
        "description": draw(docs),
        "rename_to": draw(st.none() | names),
        "extra": draw(extras),
    }


@st.composite
def attrs(draw, name):
    declared, allowed = draw(attr_types), None
    item = declared.item if isinstance(declared, ListOf) else declared
    values = values_of(declared)
    if str(item) in ("string", "int", "type") and draw(st.booleans()):
        allowed = tuple(
            draw(st.lists(values_of(item), min_size=1, max_size=4, unique=True))
        )
        if str(item) == "type":
            allowed = tuple(
                dict.fromkeys(allowed + draw(st.sampled_from([(), *GROUPS.values()])))
            )
        values = st.sampled_from(allowed)
        values = values if item is declared else st.lists(values, max_size=3).map(tuple)
    return Attr(
        **draw(_common(name)), type=declared, allowed=allowed, default=draw(values)
    )


@st.composite
def args(draw, name, is_input=False):
    flags = {"optional": draw(st.booleans()), "variadic": draw(st.booleans())}
    declared = DType(draw(st.sampled_from(["int32", *OWN_DTYPES])))
    if is_input:
        flags["scalars"] = draw(
            st.sampled_from([(), ("float",), ("bool", "float", "complex")])
        )
    elif draw(st.booleans()):
        return Arg(**draw(_common(name)), type=ValueOf(draw(attr_types | objects)))
    declared = draw(st.sampled_from([declared, OrNone(declared)]))
    return Arg(**draw(_common(name)), type=declared, **flags)


@st.composite
def layouts(draw, op):
    """Inputs come before attrs, since only those lack defaults and may share their names."""
    members = [*draw(st.permutations(op.inputs)), *draw(st.permutations(op.attrs))]
    if not all(member.name.isidentifier() for member in members):
        return None
    ways = st.sampled_from([Passing.POSITION, Passing.EITHER, Passing.KEYWORD])
    chosen = sorted(draw(ways) for _ in members)
    first = next((i for i, way in enumerate(chosen) if way is Passing.KEYWORD), None)
    if first is not None and getattr(members[first], "variadic", False):
        chosen[first] = Passing.STARRED
    return Layout(tuple(Slot(m.name, way) for m, way in zip(members, chosen)))


@st.composite
def ops(draw):
    def members(strategy, **options):
        chosen = draw(st.lists(names, max_size=3, unique=True))
        return tuple(draw(strategy(name, **options)) for name in chosen)

    inputs = members(args, is_input=True)
    op = Op(
        name=draw(names),
        overload=draw(st.just("") | names),
        module="ops",
        summary=draw(docs),
        description=draw(docs),
        deprecated=draw(docs),
        visibility=draw(st.sampled_from(["visible", "hidden"])),
        endpoints=draw(
            st.sampled_from(
                [(), (Endpoint(name="a.b.If"), Endpoint(name="Old", deprecated=True))]
            )
        ),
        arg_order=tuple(draw(st.permutations([arg.name for arg in inputs]))),
        inputs=inputs,
        outputs=members(args),
        attrs=members(attrs),
        extra=draw(extras),
    )
    methods = []
    if inputs and not inputs[0].variadic:
        methods = draw(
            st.lists(
                st.sampled_from(["int", "if", "Tensor", "self", "__call__"]),
                unique=True,
                max_size=2,
            )
        )
        if len(inputs) == 2 and not inputs[1].variadic:
            methods += draw(
                st.lists(st.sampled_from(["__eq__", "__rmul__"]), unique=True)
            )
    return dataclasses.replace(
        op,
        order=draw(st.none() | layouts(op)),
        signature=draw(st.none() | layouts(op)),
        methods=tuple(Method(name=name) for name in methods),
    )
