"""The view of one op in the C++ table."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

from ...languages.cpp import literals
from ...languages.cpp.expressions import Printer
from ...languages.cpp.literals import braced
from ...languages.python.expressions import Printer as WordsPrinter
from ...model import Arg, Attr
from ...rules.tree import Name, Size, Wildcard, conjuncts
from .declarations import tensorflow_op, torch_schema
from .kernels import Kernel, tensorflow_name
from .limits import Limit, limits_of
from .prototypes import CppParameter, attr_value, declaration, parameters
from .types import ATTR_TYPES, DTYPES, is_type

_NONE = "kNone"
_words = WordsPrinter({})


class ArrayView(NamedTuple):
    type: str
    name: str
    items: list[str]


class RuleView(NamedTuple):
    """A function that evaluates one size or condition."""

    type: str
    name: str
    code: str


class OpView(NamedTuple):
    namespace: str
    domain: str
    function: str
    type_names: list[str]
    instances: list[str]
    """The template arguments of each variant, with their brackets."""
    parameters: list[CppParameter]
    complaint: str
    rules: list[RuleView]
    arrays: list[ArrayView]
    fields: list[str]


def _text(text: str) -> str:
    """For a `const char*`, which ends at a NUL."""
    return literals.string(text.replace("\0", "\\0"))


def _dtype(name: str) -> str:
    return f"DType::{DTYPES[name].constant}"


def _constant(value: Any) -> str:
    """Of the type that the table's `Value` has for it."""
    if isinstance(value, str):
        return literals.string(value, "std::string_view")
    if isinstance(value, float):
        return literals.scalar(value, "double")
    return literals.scalar(int(value), "int64_t")


class OpTable:
    """Collects the functions and arrays that one op's entry refers to."""

    def __init__(self, kernel: Kernel) -> None:
        self._kernel = kernel
        self._rules: list[RuleView] = []
        self._arrays: list[ArrayView] = []
        self._code = Printer(self._value, kernel.rules.types if kernel.rules else {})

    def view(self, namespace: str) -> OpView:
        kernel, op = self._kernel, self._kernel.op
        type_names = {name: f"T{index}" for index, name in enumerate(kernel.types)}
        instances = [
            f"<{', '.join(DTYPES[name].cpp for name in dtypes)}>" if dtypes else ""
            for dtypes in kernel.variants
        ]
        tensorflow = tensorflow_op(kernel)
        declarations = [
            _text(kernel.torch_name),
            _text(torch_schema(kernel)),
            _text(tensorflow_name(op)),
            *(
                self._array(
                    "const char*", f"kTensorFlow{part.title()}", map(_text, texts)
                )
                for part, texts in tensorflow._asdict().items()
            ),
        ]
        fields = [
            _text(op.domain),
            _text(op.name),
            self._tensors("Input", op.inputs),
            self._tensors("Output", op.outputs),
            self._array("AttrSpec", "kAttrs", map(self._attr, kernel.attrs)),
            self._array("TypeSpec", "kTypes", map(self._type, kernel.types)),
            self._array("const char*", "kSizes", map(_text, kernel.sizes)),
            self._array("ChosenSize", "kChosenSizes", map(self._chosen, kernel.chosen)),
            self._array("Check", "kChecks", self._checks()),
            self._array("Variant", "kVariants", self._variants(instances)),
            braced(declarations),
        ]
        complaint = (
            f"gen-ops: the op {op.name} needs this kernel in the namespace {op.domain}: "
            + " ".join(declaration(kernel))
        )
        return OpView(
            namespace,
            op.domain,
            kernel.cpp_name,
            list(type_names.values()),
            instances,
            parameters(kernel, type_names),
            literals.message(complaint),
            self._rules,
            self._arrays,
            fields,
        )

    def _array(self, item_type: str, name: str, items: Iterable[str]) -> str:
        """What a `Span` of these items is made from. C++ has no empty array."""
        listed = list(items)
        if listed:
            self._arrays.append(ArrayView(item_type, name, listed))
        return name if listed else "{}"

    def _function(self, result_type: str, code: str) -> str:
        self._rules.append(RuleView(result_type, f"rule_{len(self._rules)}", code))
        return self._rules[-1].name

    def _value(self, name: str) -> str:
        kernel = self._kernel
        if name in kernel.sizes:
            return f"shapes.size({kernel.sizes.index(name)})"
        assert kernel.rules is not None
        return attr_value(
            kernel, kernel.attrs.index(kernel.rules.attrs[name]), "shapes"
        )

    def _dim(self, size: Size) -> str:
        kernel = self._kernel
        if isinstance(size, Wildcard):
            return braced([f"Dim::k{size.name.title()}", _text(size.value)])
        if isinstance(size, Name) and kernel.is_named(size):
            fields = "kNamed", str(kernel.sizes.index(size.name))
        elif isinstance(size, Name) and kernel.is_chosen(size):
            fields = "kChosen", str(kernel.chosen.index(size.name))
        else:
            return self._computed(size)
        return braced([f"Dim::{fields[0]}", _text(size.name), fields[1]])

    def _computed(self, size: Size) -> str:
        assert not isinstance(size, Wildcard)
        rule = self._function("int64_t", self._code(size))
        return braced(["Dim::kComputed", _text(_words(size)), _NONE, rule])

    def _tensors(self, noun: str, args: Iterable[Arg]) -> str:
        specs = (self._tensor(f"k{noun}{i}", arg) for i, arg in enumerate(args))
        return self._array("TensorSpec", f"k{noun}s", specs)

    def _tensor(self, array: str, arg: Arg) -> str:
        kernel = self._kernel
        flag = (
            "kRef"
            if arg.ref
            else "kOptional" if kernel.op.takes_none(arg) else "kPlain"
        )
        dtype, shape, like = (
            kernel.dtype_of(arg),
            kernel.shape_of(arg),
            kernel.like_of(arg),
        )
        if kernel.is_fixed(arg):
            typed = _NONE, _dtype(dtype)
        else:
            typed = str([*kernel.types].index(dtype)), "DType::kOther"
        dims = "std::nullopt"
        if shape is not None:
            name = self._array("Dim", array, map(self._dim, shape))
            dims = f"Span<const Dim>({name if shape else ''})"
        last = _NONE if like is None else str(like)
        return braced([_text(arg.name), f"TensorSpec::{flag}", *typed, dims, last])

    def _attr(self, attr: Attr) -> str:
        spelt, default = ATTR_TYPES[attr.type], self._kernel.defaults.get(attr.name)
        members = {
            "integer": "0",
            "real": "0",
            "text": "{}",
            "ints": "{}",
            "floats": "{}",
        }
        if isinstance(default, tuple):
            item_type = "double" if spelt.kind == "floats" else "int64_t"
            name = f"kDefault{self._kernel.attrs.index(attr)}"
            members[spelt.member] = self._array(
                item_type, name, map(_constant, default)
            )
        elif default is not None and is_type(attr):
            members[spelt.member] = f"static_cast<int>({_dtype(str(default))})"
        elif default is not None:
            members[spelt.member] = _constant(default)
        value = (
            "std::nullopt" if default is None else f"Value{braced(members.values())}"
        )
        return braced([_text(attr.name), f"AttrSpec::k{spelt.kind.title()}", value])

    def _type(self, name: str) -> str:
        kernel = self._kernel
        array = f"kAllowed{[*kernel.types].index(name)}"
        allowed = self._array("DType", array, map(_dtype, kernel.types[name]))
        settable = [attr.name for attr in kernel.attrs]
        attr = str(settable.index(name)) if name in settable else _NONE
        return braced([_text(name), allowed, attr])

    def _chosen(self, name: str) -> str:
        assert self._kernel.rules is not None
        return braced([_text(name), self._computed(self._kernel.rules.chosen[name])])

    def _checks(self) -> Iterable[str]:
        rules = self._kernel.rules
        checks = [(each.demand, self._limit(each)) for each in limits_of(self._kernel)]
        for condition in rules.conditions if rules else ():
            checks += [
                (f"{_words(c)} must hold", self._code(c)) for c in conjuncts(condition)
            ]
        return [braced([_text(t), self._function("bool", code)]) for t, code in checks]

    def _limit(self, limit: Limit) -> str:
        spelt = ATTR_TYPES[limit.attr.type]
        value = f"shapes.attr({limit.position}).{spelt.member}"
        if limit.allowed is None:
            least = _constant(limit.attr.minimum)
            return f"{value}{'.size()' if limit.attr.is_list else ''} >= {least}"
        item = {"string": spelt.cpp, "float": "double"}.get(limit.attr.kind, "int64_t")
        return f"is_among<{item}>({value}, {braced(map(_constant, limit.allowed))})"

    def _variants(self, instances: list[str]) -> Iterable[str]:
        for index, (dtypes, instance) in enumerate(
            zip(self._kernel.variants, instances)
        ):
            types = self._array("DType", f"kVariant{index}", map(_dtype, dtypes))
            yield braced(["Device::kCpu", types, f"run{instance}"])
