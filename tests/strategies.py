"""Valid definitions with hostile names, texts and defaults."""

import keyword
import math

from hypothesis import strategies as st

from gen_ops.model import Arg, Attr, DType, Endpoint, Op, parse_attr_type, tidy
from gen_ops.runtime import TensorValue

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
dtypes = st.sampled_from(["float32", "int64", "string", "bfloat16"])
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
    "type": dtypes,
    "shape": st.none() | st.lists(st.none() | st.integers(0, 9), max_size=3).map(tuple),
    "tensor": tensors,
}


@st.composite
def _common(draw, name):
    return {
        "name": name,
        "description": draw(docs),
        "rename_to": draw(st.none() | names),
    }


@st.composite
def attrs(draw, name):
    kind, is_list = draw(st.sampled_from(sorted(VALUES))), draw(st.booleans())
    values, allowed = VALUES[kind], None
    if kind in ("string", "int", "type") and draw(st.booleans()):
        allowed = tuple(draw(st.lists(values, min_size=1, max_size=4, unique=True)))
        values = st.sampled_from(allowed)
    return Attr(
        **draw(_common(name)),
        type=parse_attr_type(f"list({kind})" if is_list else kind),
        allowed=allowed,
        default=draw(st.lists(values, max_size=3).map(tuple) if is_list else values),
    )


@st.composite
def args(draw, name):
    flags = {"optional": draw(st.booleans()), "variadic": draw(st.booleans())}
    return Arg(**draw(_common(name)), type=DType("int32"), **flags)


@st.composite
def ops(draw):
    def members(strategy):
        chosen = draw(st.lists(names, max_size=3, unique=True))
        return tuple(draw(strategy(name)) for name in chosen)

    inputs = members(args)
    return Op(
        name=draw(names),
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
    )
