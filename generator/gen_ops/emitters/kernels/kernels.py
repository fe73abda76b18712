"""One op, with all that the C++ and the Python of its package say about it."""

from __future__ import annotations

import itertools
import keyword
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from ...diagnostics import Problems
from ...languages.cpp import names as cpp_names
from ...languages.cpp.reserved import GLOBALS, is_reserved
from ...model import Arg, Attr, DType, Op
from ...model.ops import by_name
from ...rules import Rules, rules_of
from ...rules.gradients import Gradient, gradient_of
from ...rules.tensors import named
from ...rules.tree import REST, Shape, Size, is_one_of
from ..emitter import Request
from .types import CPP_TYPES, allowed_dtypes, is_type

_ENGINES_DOMAINS = {"aten", "prim", "prims", "std", "gen_ops"}
_TORCH_OPS_MEMBERS = {
    "higher_order",
    "import_module",
    "load_library",
    "loaded_libraries",
}


@dataclass(frozen=True)
class Kernel:
    op: Op
    defaults: Mapping[str, object]
    """By attr, those of the definition. An override changes only Python's functions."""
    rules: Rules | None
    gradient: Gradient | None

    @cached_property
    def attrs(self) -> list[Attr]:
        """Those that a call sets."""
        return self.op.settable_attrs()

    @cached_property
    def types(self) -> dict[str, tuple[str, ...]]:
        """The dtypes of each type attr. The first, its default if any, serves absent inputs."""
        types = {}
        for attr in filter(is_type, self.op.attrs):
            first = self.defaults.get(attr.name)
            types[attr.name] = tuple(
                sorted(allowed_dtypes(attr), key=lambda name: name != first)
            )
        return types

    @property
    def variants(self) -> list[tuple[str, ...]]:
        """Every way to give each type attr a dtype."""
        return list(itertools.product(*self.types.values()))

    @cached_property
    def sizes(self) -> list[str]:
        """The names that the inputs' shapes give a value."""
        return [n for n in (self.rules.kernel_sizes if self.rules else ()) if n != REST]

    @property
    def chosen(self) -> list[str]:
        return list(self.rules.chosen if self.rules else ())

    @property
    def cpp_name(self) -> str:
        return cpp_names.free(self.op.name, CPP_TYPES)

    @property
    def torch_name(self) -> str:
        return torch_word(self.op.name, also=("name",))

    def shape_of(self, arg: Arg) -> Shape | None:
        rule = self.rules and self.rules.of(arg)
        return rule.shape if rule else None

    def like_of(self, arg: Arg) -> int | None:
        """The position of the input whose shape it has."""
        if arg.like is None or arg.shape is not None:
            return None
        return self.op.inputs.index(named(arg.like, self.op.inputs)[0])

    def dtype_of(self, arg: Arg) -> str:
        """A dtype, or the name of a type attr."""
        return str(arg.item_type)

    def is_fixed(self, arg: Arg) -> bool:
        return isinstance(arg.item_type, DType)

    def is_named(self, size: Size) -> bool:
        return is_one_of(size, self.sizes)

    def is_chosen(self, size: Size) -> bool:
        return is_one_of(size, self.chosen)


def tensorflow_name(op: Op) -> str:
    words = f"{op.domain}_{op.name}".split("_")
    return "".join(word[:1].upper() + word[1:] for word in words)


def torch_word(name: str, also: tuple[str, ...] = ()) -> str:
    """PyTorch's schemas cannot have Python's keywords as names."""
    is_taken = keyword.iskeyword(name) or name in ("Ellipsis", "NoneType", *also)
    return f"{name}_" if is_taken else name


def kernels_of(request: Request) -> list[Kernel]:
    """Those of the ops that are not skipped. Call it once the definitions have passed."""
    library, unused = request.library, Problems()
    defined, namesakes = {op.key: op for op in request.defined.ops}, by_name(
        library.ops
    )
    return [
        Kernel(
            op,
            {a.name: a.default for a in defined[op.key].attrs if a.has_default},
            rules_of(op, library.dtypes, unused),
            gradient_of(op, namesakes, unused),
        )
        for op in library.ops
        if op.visibility != "skip"
    ]


def check_together(kernels: list[Kernel], request: Request) -> None:
    """Reports what is wrong among the ops of one package."""
    for domain, op in {k.op.domain: k.op for k in reversed(kernels)}.items():
        if fault := next(_domain_faults(domain), None):
            is_stated = "domain" in op.places
            subject = "the domain" if is_stated else "the package's name, as the domain"
            cure = "choose another" if is_stated else "give the ops a 'domain'"
            request.error(
                f"{subject} {domain!r}{'' if is_stated else ','} {fault}; {cure}",
                op.place("domain"),
            )
    seen: dict[str, Op] = {}
    for kernel in kernels:
        op = kernel.op
        other = seen.setdefault(tensorflow_name(op), op)
        if other is not op:
            request.problems.error(
                op.place(),
                f"{other.name} and {op.name} would both be {tensorflow_name(op)} in "
                "TensorFlow; rename one, and keep its name in Python under 'endpoints'",
                other.place(),
            )
        if kernel.gradient and kernel.gradient.op.visibility == "skip":
            message = f"{kernel.gradient.op.name} is skipped; make it 'hidden' instead"
            request.error(message, op.place("gradient"))


def _domain_faults(domain: str) -> Iterator[str]:
    is_word = (
        domain.isascii() and domain.isidentifier() and domain.lstrip("_")[:1].isalpha()
    )
    if not is_word or is_reserved(domain) or domain in GLOBALS:
        yield "cannot be a C++ namespace"
    if domain in _ENGINES_DOMAINS | _TORCH_OPS_MEMBERS or keyword.iskeyword(domain):
        yield "is taken by an engine, C++ or Python"
