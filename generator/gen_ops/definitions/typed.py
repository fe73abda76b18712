"""Reads an attr's default and allowed values by the attr's type."""

from __future__ import annotations

import reprlib
from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any

from ..diagnostics import hint
from ..model import KINDS, NONE, AttrType, Kind, ListOf, ObjectOf, TensorValue, UnionOf
from ..runtime.specs.attr_types import leaves_of, members_of
from ..runtime.specs.dtypes import FAMILY, GROUPS, INTEGER_RANGES, parse_dtype
from . import values
from .nodes import MAX_VALUES, TOO_MANY_VALUES, Node
from .values import Invalid, items

_TENSOR_KEYS = ("dtype", "shape", "values")
_BREADTH = {"float": 1, "complex": 2, "string": 3}
_TEXTS = {KINDS["string"], KINDS["type"]}


def _null(node: Node) -> None:
    if not node.is_null:
        raise values.unexpected(node, "null")


def _breadth(member: AttrType) -> int:
    """A string reads any word, and a float any int, so those are tried later."""
    return max(_BREADTH.get(str(leaf), 0) for leaf in leaves_of(member))


def _is_quoted(node: Node) -> bool:
    if isinstance(node.value, list):
        return any(map(_is_quoted, node.value))
    return isinstance(node.value, str) and not node.plain


class TypedReader:
    """`own_dtypes` are those that the definitions declare."""

    def __init__(self, own_dtypes: Sequence[str] = ()) -> None:
        self.own_dtypes = dict.fromkeys(own_dtypes)
        self._dtypes_by_word: dict[str, Sequence[str]] = {}
        self._readers: dict[str | None, Callable[[Node], Any]] = {
            "text": values.text_or_bytes,
            "integer": values.integer,
            "number": values.number,
            "complex": values.complex_number,
            "any number": values.any_number,
            "flag": values.flag,
            "dtype": self._dtype,
            "shape": values.shape,
            "tensor": self._tensor,
            "null": _null,
        }

    def default(self, node: Node, declared: AttrType, optional: bool) -> Any:
        members = members_of(declared)
        # For a string, `null` is a word like any other, unless the attr can also be unset.
        is_word = declared is KINDS["string"] and node.value
        is_value = is_word or NONE in members or KINDS["shape"] in members
        if node.is_null and (optional or not is_value):
            raise Invalid(
                node,
                "this default is empty or null; for an attr that may be unset, use "
                "'optional: true' and no default, and quote a string such as ''",
            )
        return self._value(node, declared)

    def allowed(self, node: Node, declared: AttrType) -> tuple[Any, ...]:
        leaves = [leaf for leaf in leaves_of(declared) if leaf is not NONE]
        if not all(isinstance(leaf, Kind) and leaf.enumerable for leaf in leaves):
            kinds = ", ".join(name for name, row in KINDS.items() if row.enumerable)
            raise Invalid(
                node, f"'allowed' applies to {kinds}, and lists and unions of them"
            )
        if not items(node):
            raise Invalid(
                node, "'allowed' is empty, so no call could be right; remove it"
            )
        if leaves == [KINDS["type"]]:
            dtypes = chain.from_iterable(map(self._dtypes, node.value))
            return tuple(dict.fromkeys(dtypes))
        item_type = leaves[0] if len(leaves) == 1 else UnionOf(tuple(leaves))
        return tuple(dict.fromkeys(self._value(item, item_type) for item in node.value))

    def _value(self, node: Node, declared: AttrType) -> Any:
        if isinstance(declared, UnionOf):
            return self._union(node, declared)
        if isinstance(declared, ListOf):
            nodes = items(node, f"a list for {declared}")
            return tuple([self._value(item, declared.item) for item in nodes])
        if isinstance(declared, ObjectOf) or declared.written_as is None:
            noun = "an object" if isinstance(declared, ObjectOf) else declared.noun
            raise Invalid(node, f"{noun} cannot be a default; use 'optional: true'")
        return self._readers[declared.written_as](node)

    def _union(self, node: Node, declared: UnionOf) -> Any:
        """Read as the narrowest member that fits, except that quoted text is text."""
        if node.is_null and NONE in declared.members:
            return None
        members = sorted(declared.members, key=_breadth)
        if _is_quoted(node):
            members.sort(key=lambda member: _TEXTS.isdisjoint(leaves_of(member)))
        for member in members:
            try:
                return self._value(node, member)
            except Invalid:
                pass
        raise values.unexpected(node, f"a value that fits a member of {declared}")

    def _dtype(self, node: Node, others: tuple[str, ...] = ()) -> str:
        written = values.scalar(node, "a dtype")
        name = parse_dtype(written, self.own_dtypes)
        if name is None:
            near = values.dtype_hint(written, (*self.own_dtypes, *others))
            if written.lower() in GROUPS:
                near = "; a group of dtypes can stand only in 'allowed'"
            raise Invalid(node, f"unknown dtype {reprlib.repr(written)}{near}")
        return name

    def _dtypes(self, node: Node) -> Sequence[str]:
        word = values.scalar(node, "a dtype")
        if word not in self._dtypes_by_word:
            group = None if word in self.own_dtypes else GROUPS.get(word.lower())
            self._dtypes_by_word[word] = group or [self._dtype(node, tuple(GROUPS))]
        return self._dtypes_by_word[word]

    def _element_reader(self, node: Node, name: str) -> Callable[[Node], Any]:
        if name in self.own_dtypes:
            return values.any_number
        if name in INTEGER_RANGES:
            return lambda item: values.integer(item, *INTEGER_RANGES[name])
        forms = {
            "bool": "flag",
            "float": "number",
            "complex": "complex",
            "string": "text",
        }
        form = forms.get(FAMILY.get(name, ""))
        if form is None:
            raise Invalid(node, f"a tensor of {name} cannot be written down")
        return self._readers[form]

    def _tensor(self, node: Node) -> TensorValue:
        fields = node.value
        if type(fields) is not dict:
            raise values.unexpected(node, "a tensor: {dtype, shape, values}")
        for key in fields:
            if key not in _TENSOR_KEYS:
                message = f"unknown key {key!r}{hint(key, _TENSOR_KEYS)}"
                raise Invalid(node.keys[key], message)
        for key in _TENSOR_KEYS:
            if key not in fields:
                raise Invalid(node, f"a tensor needs {key!r}")
        name = self._dtype(fields["dtype"])
        sizes = tuple(values.integer(size, low=0) for size in items(fields["shape"]))
        elements = items(fields["values"], "a flat list of values")
        size = 1
        for extent in sorted(sizes):  # zeros first; stops before the product is huge
            size = min(size * extent, MAX_VALUES + 1)
        if size > MAX_VALUES:
            raise Invalid(node, TOO_MANY_VALUES)
        if size != len(elements):
            message = f"shape {list(sizes)} needs {size} values, not {len(elements)}"
            raise Invalid(fields["values"], message)
        read = self._element_reader(fields["dtype"], name)
        return TensorValue(name, sizes, tuple(map(read, elements)))
