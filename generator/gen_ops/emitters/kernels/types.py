"""The dtypes and attr types that kernels have, and what each language calls them."""

from __future__ import annotations

from typing import NamedTuple

from ...model import KINDS, Attr, AttrType, ListOf


class DTypeNames(NamedTuple):
    cpp: str
    constant: str
    """Its member of the C++ `DType`."""
    tensorflow: str


DTYPES = {
    "bool": DTypeNames("bool", "kBool", "bool"),
    "int8": DTypeNames("int8_t", "kInt8", "int8"),
    "int16": DTypeNames("int16_t", "kInt16", "int16"),
    "int32": DTypeNames("int32_t", "kInt32", "int32"),
    "int64": DTypeNames("int64_t", "kInt64", "int64"),
    "uint8": DTypeNames("uint8_t", "kUInt8", "uint8"),
    "float16": DTypeNames("half", "kFloat16", "half"),
    "bfloat16": DTypeNames("bfloat16", "kBFloat16", "bfloat16"),
    "float32": DTypeNames("float", "kFloat32", "float"),
    "float64": DTypeNames("double", "kFloat64", "double"),
    "complex64": DTypeNames("std::complex<float>", "kComplex64", "complex64"),
    "complex128": DTypeNames("std::complex<double>", "kComplex128", "complex128"),
}


CPP_TYPES = frozenset(
    ("Context", "In", "Out", "Unsized", "Ints", "Floats", "Wide", "half", "bfloat16")
)
"""What an author takes from `gen_ops`, and so cannot name a kernel or a parameter."""


class AttrNames(NamedTuple):
    kind: str
    """In the Python package. With a capital and a `k` before it, in the C++ table."""
    cpp: str
    member: str
    """Its member of the C++ `Value`."""
    torch: str


ATTR_TYPES: dict[AttrType, AttrNames] = {
    KINDS["int"]: AttrNames("int", "int64_t", "integer", "SymInt"),
    KINDS["float"]: AttrNames("float", "double", "real", "float"),
    KINDS["bool"]: AttrNames("bool", "bool", "integer", "bool"),
    KINDS["string"]: AttrNames("string", "std::string_view", "text", "str"),
    ListOf(KINDS["int"]): AttrNames("ints", "Ints", "ints", "SymInt[]"),
    ListOf(KINDS["float"]): AttrNames("floats", "Floats", "floats", "float[]"),
    KINDS["type"]: AttrNames("type", "", "integer", "ScalarType"),
}


def is_type(attr: Attr) -> bool:
    return attr.type is KINDS["type"]


def allowed_dtypes(attr: Attr) -> tuple[str, ...]:
    """A group such as `floating` means those of its dtypes that kernels have."""
    return tuple(name for name in attr.allowed or DTYPES if name in DTYPES)
