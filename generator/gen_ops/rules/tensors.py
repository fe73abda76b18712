"""Reads and checks the rule of one input or output: `shape`, `like`, `dtype` and `fill`."""

from __future__ import annotations

import keyword
from collections.abc import Collection, Iterable, Mapping
from typing import TypeVar

from ..diagnostics import GenOpsError, Problems, hint
from ..model import KINDS, NONE, Arg, Attr, DType, Member, Op
from ..runtime.specs.attr_types import members_of
from ..runtime.specs.dtypes import FAMILY, parse_dtype
from ..runtime.specs.limits import number_fits
from .parser import parse_size
from .resolved import DTypeOf, TensorRule
from .tree import Name, Shape, Size, Wildcard

KEYS = ("shape", "like", "dtype", "fill")
_C_NAMES = {"short": "int16", "int": "int32", "long": "int64"}
_Member = TypeVar("_Member", bound=Member)


def spelling(engine_name: str) -> str:
    """How a rule writes the name of a member."""
    return f"{engine_name}_" if keyword.iskeyword(engine_name) else engine_name


def named(name: str, members: Iterable[_Member]) -> list[_Member]:
    return [m for m in members if name in (m.name, spelling(m.name))]


def near_miss(
    name: str, members: Collection[Member], others: Iterable[str] = ()
) -> str:
    renames = {m.rename_to.lower(): m.name for m in members if m.rename_to}
    return hint(name, [*(m.name for m in members), *others], renames)


def has_rule(arg: Arg) -> bool:
    return (arg.shape, arg.like, arg.dtype, arg.fill) != (None, None, None, None)


class TensorReader:
    def __init__(
        self,
        op: Op,
        attrs: Mapping[str, Attr],
        left_out: Collection[int],
        extra_names: Collection[str],
        own_dtypes: Collection[str],
        problems: Problems,
    ) -> None:
        """The signature lacks the members with the ids `left_out`, and has `extra_names`."""
        self._op, self._attrs, self._problems = op, attrs, problems
        self._left_out, self._extra_names = left_out, extra_names
        self._own_dtypes = own_dtypes

    def is_required(self, arg: Arg) -> bool:
        """Whether the caller always gives this input."""
        is_optional = self._op.takes_none(arg) or arg.has_default
        return not is_optional and id(arg) not in self._left_out

    def _is_allocated(self, arg: Arg) -> bool:
        return arg.ref and arg.like is not None and not self.is_required(arg)

    def read(self, arg: Arg, is_input: bool) -> TensorRule | None:
        for key in KEYS:
            fault = getattr(arg, key) is not None and self._fault(arg, key, is_input)
            if fault:
                self._problems.error(arg.place(key), f"{key!r} {fault}")
                return None
        is_allocated = is_input and self._is_allocated(arg)
        is_made = is_allocated or (not is_input and arg.like is not None)
        shape = None if arg.shape is None else self._shape(arg, is_made)
        like = self._like(arg, is_input)
        dtype = self._dtype(arg, is_input)
        if (
            isinstance(dtype, DType)
            and arg.fill is not None
            and not number_fits(arg.fill, dtype.name)
        ):
            self._problems.error(arg.place("fill"), f"{dtype} cannot hold {arg.fill}")
        return TensorRule(arg, shape, like, dtype, is_allocated)

    def _fault(self, arg: Arg, key: str, is_input: bool) -> str | None:
        if arg.is_value or self._op.is_list(arg):
            return "applies to one tensor; remove it"
        if key == "fill" and not is_input:
            return "applies to an input that the function allocates; remove it"
        if key == "shape" or not is_input:
            return None
        if not arg.ref:
            return "applies to outputs, and to inputs that the op writes to; remove it"
        if key != "like" and not self._is_allocated(arg):
            return (
                "applies to an input that the function allocates; give it 'like', and "
                "either 'default: null' or a signature that leaves it out"
            )
        return None

    def _shape(self, arg: Arg, is_made: bool) -> Shape:
        sizes: list[Size] = []
        for text in arg.shape or ():
            try:
                size = parse_size(text)
            except GenOpsError as error:
                self._problems.errors += error.problems
                size = Wildcard.ANY
            else:
                if size is Wildcard.ANY and is_made:
                    message = f"nothing gives this size, so {arg.name!r} cannot be made"
                    self._problems.error(
                        text.place, f"{message}; write it in place of _"
                    )
            if size is Wildcard.REST and size in sizes:
                self._problems.error(text.place, "a shape may have only one ...")
            else:
                sizes.append(size)
        return tuple(sizes)

    def _like(self, arg: Arg, is_input: bool) -> Arg | None:
        if arg.like is None:
            return None
        inputs = self._op.inputs
        like = next(iter(named(arg.like, inputs)), None)
        if like is None:
            fault = (
                f"names {arg.like!r}, which is no input{near_miss(arg.like, inputs)}"
            )
        elif self._op.is_list(like):
            fault = f"must name one tensor, but {like.name!r} is a list"
        elif not self._is_present(like, is_input):
            fault = f"names {like.name!r}, which may be None; choose a required input"
        else:
            return like
        self._problems.error(arg.place("like"), f"'like' {fault}")
        return None

    def _is_present(self, arg: Arg, to_the_function: bool) -> bool:
        """A kernel may also be called by someone who allocates nothing."""
        if to_the_function:
            return self.is_required(arg) or self._is_allocated(arg)
        return not self._op.takes_none(arg)

    def _dtype(self, arg: Arg, is_input: bool) -> DType | DTypeOf | Name | None:
        declared = self._op.type_attr(arg)
        fixed = arg.item_type if isinstance(arg.item_type, DType) else None
        if arg.dtype is None:
            if arg.like is None or declared is None:
                return fixed if arg.like else None
            return self._held_by(declared, arg)
        found = self._named_dtype(arg, arg.dtype, is_input)
        if fixed and found not in (None, fixed):
            message = f"the type of {arg.name!r} is {fixed}, so it has no other dtype"
            self._problems.error(arg.place("dtype"), message)
        return found

    def _named_dtype(
        self, arg: Arg, name: str, is_input: bool
    ) -> DType | DTypeOf | Name | None:
        place, attrs = arg.place("dtype"), self._op.attrs
        for attr in named(name, attrs):
            if set(members_of(attr.type)) - {NONE} == {KINDS["type"]}:
                return self._held_by(attr, arg)
            self._problems.error(
                place, f"{name!r} is {attr.type}, so it holds no dtype"
            )
            return None
        if name in self._extra_names:
            if not is_input:
                message = f"a fake kernel would not see {name!r}, which the op lacks"
                self._problems.error(place, message)
            return Name(name, place=place)
        if dtype := parse_dtype(name.removeprefix("torch."), self._own_dtypes):
            return DType(dtype)
        holders = [attr for attr in attrs if attr.kind == "type"]
        meant = _C_NAMES.get(name.removeprefix("torch."), name)
        near = near_miss(meant, holders, (*FAMILY, *self._own_dtypes))
        self._problems.error(
            place, f"{name!r} is neither a dtype nor a parameter{near}"
        )
        return None

    def _held_by(self, attr: Attr, arg: Arg) -> DTypeOf | Name | None:
        """None if it is the dtype of `like` anyway."""
        op, name = self._op, spelling(attr.name)
        if name in self._attrs:
            return Name(name, place=arg.place("dtype"))
        holders = [a for a in op.inputs if op.type_attr(a) is attr and a is not arg]
        if not holders or named(arg.like or "", holders):
            return None
        for holder in holders:
            if self.is_required(holder) and not op.is_list(holder):
                return DTypeOf(holder)
        message = f"no required tensor gives {attr.name!r}, the dtype of {arg.name!r}"
        self._problems.error(arg.place("like"), message)
        return None
