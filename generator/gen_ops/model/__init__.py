"""Op definitions as frozen values."""

from ..runtime.specs.attr_types import (
    AttrType,
    ListOf,
    ObjectOf,
    UnionOf,
    parse_attr_type,
)
from ..runtime.specs.kinds import KINDS, NONE, Kind, TensorValue
from ..runtime.specs.ops import NO_DEFAULT
from .layouts import Layout, Passing, parse_layout
from .ops import (
    MEMBER_KEYS,
    Arg,
    Attr,
    ChosenSize,
    Endpoint,
    Library,
    Member,
    Method,
    Named,
    Op,
    RuleText,
    plain_items,
)
from .texts import INVISIBLE, escape_invisible, rename_in_text, tidy
from .types import (
    BROKEN,
    AnyDType,
    ArgType,
    DType,
    FromAttr,
    OrNone,
    Unresolved,
    ValueOf,
    parse_arg_type,
)

__all__ = [
    "BROKEN",
    "INVISIBLE",
    "KINDS",
    "MEMBER_KEYS",
    "NONE",
    "NO_DEFAULT",
    "AnyDType",
    "Arg",
    "ArgType",
    "Attr",
    "AttrType",
    "ChosenSize",
    "DType",
    "Endpoint",
    "FromAttr",
    "Kind",
    "Layout",
    "Library",
    "ListOf",
    "Member",
    "Method",
    "Named",
    "ObjectOf",
    "Op",
    "OrNone",
    "Passing",
    "RuleText",
    "TensorValue",
    "UnionOf",
    "Unresolved",
    "ValueOf",
    "escape_invisible",
    "parse_arg_type",
    "parse_attr_type",
    "parse_layout",
    "plain_items",
    "rename_in_text",
    "tidy",
]
