"""Op definitions as frozen values."""

from ..runtime.specs.attr_types import AttrType, ListOf, parse_attr_type
from ..runtime.specs.kinds import KINDS, Kind, TensorValue
from ..runtime.specs.ops import NO_DEFAULT
from .ops import MEMBER_KEYS, Arg, Attr, Endpoint, Library, Member, Named, Op
from .texts import INVISIBLE, escape_invisible, rename_in_text, tidy
from .types import (
    BROKEN,
    AnyDType,
    ArgType,
    DType,
    FromAttr,
    Unresolved,
    parse_arg_type,
)

__all__ = [
    "BROKEN",
    "INVISIBLE",
    "KINDS",
    "MEMBER_KEYS",
    "NO_DEFAULT",
    "AnyDType",
    "Arg",
    "ArgType",
    "Attr",
    "AttrType",
    "DType",
    "Endpoint",
    "FromAttr",
    "Kind",
    "Library",
    "ListOf",
    "Member",
    "Named",
    "Op",
    "TensorValue",
    "Unresolved",
    "escape_invisible",
    "parse_arg_type",
    "parse_attr_type",
    "rename_in_text",
    "tidy",
]
