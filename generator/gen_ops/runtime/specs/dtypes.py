"""The table of dtypes. A dtype is its canonical name, a plain string."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Sequence
from typing import Protocol, TypeAlias

ANY = "any"
"""Stands for a dtype that the definition leaves to the engine."""

_FAMILIES = {
    "bool": "bool",
    "int": "int32 int64 int16 int8 int4 int2 uint8 uint16 uint32 uint64 uint4 uint2 "
    "qint8 qint16 qint32 quint8 quint16",
    "float": "float32 float64 float16 bfloat16 float8_e4m3fn float8_e4m3fnuz "
    "float8_e4m3b11fnuz float8_e5m2 float8_e5m2fnuz float8_e8m0fnu float6_e2m3fn "
    "float6_e3m2fn float4_e2m1fn",
    "complex": "complex128 complex64",
    "string": "string",
    "handle": "resource variant",
}

FAMILY = {name: family for family, row in _FAMILIES.items() for name in row.split()}
"""Each dtype's family. Within one, the dtype that suits Python values best is first."""


def _integer_range(name: str) -> tuple[int, int]:
    count = 2 ** int(name.rpartition("int")[2])
    low = 0 if "uint" in name else -count // 2
    return low, low + count - 1


INTEGER_RANGES = {name: _integer_range(name) for name in _FAMILIES["int"].split()}

_SIGNED = tuple(name for name in FAMILY if name.startswith("int"))
_UNSIGNED = tuple(name for name in FAMILY if name.startswith("uint"))
_FLOATING, _COMPLEX = (tuple(_FAMILIES[key].split()) for key in ("float", "complex"))
GROUPS = {
    "numeric": _SIGNED + _UNSIGNED + _FLOATING + _COMPLEX,
    "integer": _SIGNED + _UNSIGNED,
    "signed": _SIGNED,
    "unsigned": _UNSIGNED,
    "floating": _FLOATING,
    "complex": _COMPLEX,
}
"""Words for several dtypes in an `allowed` list. Quantized dtypes are in none."""

SPELLINGS = {
    **{name: name for name in FAMILY},
    **{name.replace("_", ""): name for name in FAMILY},
    "float": "float32",
    "double": "float64",
    "half": "float16",
    "float8e8m0": "float8_e8m0fnu",
    "float6e2m3": "float6_e2m3fn",
    "float6e3m2": "float6_e3m2fn",
    "float4e2m1": "float4_e2m1fn",
}

# Engines differ on what `int`, `float` and `complex` mean, so each backend says.
_PYTHON_TYPES = {int: None, float: None, complex: None, str: "string"}
_CONTAINER = re.compile(
    r"(tensor|seq|optional|sparse_tensor|map)\s*\((.*)\)", re.DOTALL | re.IGNORECASE
)
_MAX_NESTING = 8


class _Named(Protocol):
    @property
    def name(self) -> str: ...


DTypeLike: TypeAlias = str | type | _Named


_own_dtypes: set[str] = set()


def declare_own(names: Iterable[str]) -> None:
    """Makes `dtype_name` know the dtypes that a package declares."""
    _own_dtypes.update(names)


def is_own(name: str) -> bool:
    return name in _own_dtypes


def with_groups(dtypes: Sequence[str]) -> tuple[list[str], list[str]]:
    """The groups that some dtypes fill, and the dtypes that are left over."""
    groups, rest = [], list(dtypes)
    for group, members in GROUPS.items():
        # A group of two, as `complex` is, would be no shorter than its dtypes.
        if 2 < len(members) <= len(rest) and set(members) <= set(rest):
            groups.append(group)
            rest = [name for name in rest if name not in members]
    return groups, rest


def parse_dtype(text: str, own: Container[str] = ()) -> str | None:
    """The canonical form of `DT_HALF` or `seq(tensor(float))`; None if it is no dtype."""
    if text in FAMILY or text.strip() in own:
        return text.strip()
    if text.count("(") > _MAX_NESTING:
        return None
    match = _CONTAINER.fullmatch(text.strip())
    if match is None:
        return SPELLINGS.get(text.strip().lower().removeprefix("dt_"))
    container, inside = match[1].lower(), match[2]
    if container == "map":
        key, _, rest = inside.partition(",")
        key_type, value_type = parse_dtype(key), parse_dtype(rest, own)
        valid = key_type in FAMILY and value_type
        return f"map({key_type}, {value_type})" if valid else None
    element = parse_dtype(inside, own)
    if element is None or (container.endswith("tensor") and "(" in element):
        return None
    return element if container == "tensor" else f"{container}({element})"


def dtype_name(dtype: object) -> str | None:
    """The name of a dtype given as text, a scalar type or an engine's dtype object."""
    if isinstance(dtype, str):
        return parse_dtype(dtype, _own_dtypes)
    if isinstance(dtype, type):
        return _PYTHON_TYPES.get(dtype, parse_dtype(dtype.__name__, _own_dtypes))
    # Array libraries name text dtypes by their width, but mark them with a kind code.
    if getattr(dtype, "kind", None) in ("U", "S", "T", "O"):
        return "string"
    name = getattr(dtype, "name", None)
    return parse_dtype(name, _own_dtypes) if isinstance(name, str) else None


def dtype_family(dtype: str) -> str | None:
    """`bool`, `int`, `float`, `complex`, `string` or `handle`; None for a container."""
    return FAMILY.get(dtype)


def can_hold(dtype: str, source: str) -> bool:
    """Whether `dtype` takes the sort of values that `source` has, as floats take ints."""
    if source in (dtype, ANY) or dtype == ANY:
        return True
    if is_own(dtype):  # only its engine knows
        return source in FAMILY
    numbers = ("int", "float", "complex")
    have, want = FAMILY.get(source), FAMILY.get(dtype)
    return have in numbers and want in numbers[numbers.index(have) :]
