"""The C++ types of attrs. Parameters have those of TensorFlow's own classes."""

from __future__ import annotations

from typing import NamedTuple

from ...model import Attr, AttrType, Kind, ListOf, plain_items
from ...runtime.specs.dtypes import FAMILY
from ...runtime.specs.limits import number_fits

TF = "::tensorflow::"


class _Row(NamedTuple):
    parameter: str
    field: str
    item: str


def _copied(name: str) -> _Row:
    return _Row(name, name, name)


def _referenced(name: str) -> _Row:
    return _Row(f"const {name}&", name, name)


_ROWS = {
    "string": _Row("absl::string_view", "std::string", f"{TF}tstring"),
    "int": _Row("int64_t", "int64_t", "int"),
    "float": _copied("float"),
    "bool": _copied("bool"),
    "type": _copied(f"{TF}DataType"),
    "shape": _copied(f"{TF}PartialTensorShape"),
    "tensor": _referenced(f"{TF}TensorProto"),
    "func": _referenced(f"{TF}NameAttrList"),
}
KIND_NAMES = tuple(_ROWS)

_SPELT_OTHERWISE = {"float16": "half", "float32": "float", "float64": "double"}
DTYPES = {
    name: f"DT_{_SPELT_OTHERWISE.get(name, name).upper()}"
    for name in FAMILY
    if not name.startswith(("float6_", "float8_e8m0"))
}
"""The enumerator of each dtype that TensorFlow has."""


def has_cpp_type(declared: AttrType) -> bool:
    item = declared.item if isinstance(declared, ListOf) else declared
    return isinstance(item, Kind) and item.name in _ROWS


def _item_type(attr: Attr) -> str:
    if attr.kind == "int":
        known = plain_items(
            (attr.allowed or (), attr.default if attr.has_default else ())
        )
        if not all(number_fits(number, "int32") for number in known):
            return "int64_t"
    return _ROWS[attr.kind].item


def parameter_type(attr: Attr) -> str:
    if attr.is_list:
        return f"const absl::Span<const {_item_type(attr)}>&"
    return _ROWS[attr.kind].parameter


def field_type(attr: Attr) -> str:
    """A field owns its value, so an `Attrs` may outlive what its setters were given."""
    held = (
        f"std::vector<{_item_type(attr)}>" if attr.is_list else _ROWS[attr.kind].field
    )
    return held if attr.has_default else f"std::optional<{held}>"
