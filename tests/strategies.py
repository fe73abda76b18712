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


_CPP_OWN = (
    "scope attrs Attrs attrs_ operation node builder node_name index ret x X x_ X_ Op op "
    "Input Output Scope NodeBuilder Operation tensorflow std absl gen_ops internal Field "
    "int64_t size_t class int this operator delete errno stdin linux assert NULL EOF LOG "
    "CHECK NAN INT_MAX TF_CHECK_OK TENSORFLOW_CC_FRAMEWORK_OPS_H a_b aB AB a>b _ _a __LINE__ "
    "_Pragma 2d ß ﬁ fi 张 e\u0301"
)
cpp_names = st.sampled_from(_CPP_OWN.split()) | names
_CPP_SHARP = st.sampled_from(
    ["*/", "/*", "??/", "???=", "\\", "\\ ", "\n", "\u202e", "1"]
)
_cpp_texts = st.lists(_CPP_SHARP | texts, max_size=3).map("".join)
cpp_docs = _cpp_texts.map(tidy).map(tidy)
_CPP_VALUES = {
    "string": _cpp_texts | st.binary(max_size=4),
    **{kind: VALUES[kind] for kind in ("int", "bool", "shape", "tensor")},
    "float": st.floats(width=32) | st.floats(-1e38, 1e38),
    "type": st.sampled_from(["float32", "float16", "string", "resource"]),
}


@st.composite
def _cpp_common(draw, name):
    rename = draw(st.none() | cpp_names)
    return {"name": name, "description": draw(cpp_docs), "rename_to": rename}


@st.composite
def _cpp_attrs(draw, name):
    kind = draw(st.sampled_from([*_CPP_VALUES, "func"]))
    declared, values = KINDS[kind], _CPP_VALUES.get(kind, st.none())
    if draw(st.booleans()):
        declared, values = ListOf(declared), st.lists(values, max_size=6).map(tuple)
    given = {"optional": draw(st.booleans())}
    if kind != "func" and draw(st.integers(0, 3)):
        given = {"default": draw(values)}
    return Attr(**draw(_cpp_common(name)), type=declared, **given)


@st.composite
def _cpp_args(draw, name):
    variadic = draw(st.booleans())
    return Arg(**draw(_cpp_common(name)), type=DType("int32"), variadic=variadic)


@st.composite
def cpp_ops(draw):
    """Only what C++ can express, under the names that could break it."""

    def members(strategy):
        chosen = draw(st.lists(cpp_names, max_size=4, unique=True))
        return tuple(draw(strategy(name)) for name in chosen)

    paths = st.tuples(st.sampled_from(["", "a.", "a.if."]), cpp_names).map("".join)
    endpoints = st.builds(
        Endpoint,
        name=paths.filter(lambda p: all(p.split(".")) and not {*"/\\"} & {*p}),
        deprecated=st.booleans(),
    )
    inputs = members(_cpp_args)
    return Op(
        name=draw(cpp_names),
        overload=draw(st.just("") | cpp_names),
        module="ops",
        summary=draw(cpp_docs),
        description=draw(cpp_docs),
        deprecated=draw(cpp_docs),
        visibility=draw(st.sampled_from(["visible", "hidden"])),
        endpoints=tuple(draw(st.lists(endpoints, max_size=3))),
        arg_order=tuple(draw(st.permutations([arg.name for arg in inputs]))),
        inputs=inputs,
        outputs=members(_cpp_args),
        attrs=members(_cpp_attrs),
    )
