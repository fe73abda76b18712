"""The Python source that describes one op to the package's support code."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ...languages.python.expressions import CodePrinter, Printer
from ...languages.python.literals import literal, string, tuple_of
from ...model import Arg, Attr
from ...rules.gradients import families_of, is_differentiable
from ...rules.tree import Expression, Name, Size, Wildcard, conjuncts
from .kernels import Kernel, tensorflow_name
from .limits import Limit, limits_of
from .types import ATTR_TYPES

_words = Printer({})


def _tuple(items: Iterable[str]) -> str:
    return str(tuple_of(list(items)))


def _literal(value: object) -> str:
    return str(literal(value, lambda name: f'float("{name}")'))


def _read(name: str) -> str:
    return f"call[{string(name)}]"


def _rule(text: str, code: str) -> str:
    return f"Rule({string(text)}, lambda call: {code})"


class OpSpec:
    def __init__(self, kernel: Kernel) -> None:
        self._kernel, rules = kernel, kernel.rules
        names = {name: _read(name) for name in kernel.sizes}
        names |= {n: _read(a.name) for n, a in (rules.attrs.items() if rules else ())}
        types = rules.types if rules else {}
        self._code = CodePrinter(names, types, (), lambda name: f"call.{name}")

    def fields(self) -> dict[str, str]:
        """The keywords of its `Op`, without those that have their defaults."""
        kernel, op = self._kernel, self._kernel.op
        limits = kernel.rules.chosen.items() if kernel.rules else ()
        chosen = (f"{string(name)}: {self._computed(limit)}" for name, limit in limits)
        fields = {
            "domain": string(op.domain),
            "name": string(op.name),
            "torch_name": string(kernel.torch_name),
            "tensorflow_name": string(tensorflow_name(op)),
            "inputs": _tuple(map(self._tensor, op.inputs)),
            "outputs": _tuple(map(self._tensor, op.outputs)),
            "attrs": _tuple(map(self._attr, kernel.attrs)),
            "types": _literal(kernel.types),
            "checks": _tuple(self._checks()),
            "chosen_sizes": f"{{{', '.join(chosen)}}}",
            "batched": str(op.batched),
        }
        if gradient := kernel.gradient:
            arguments = tuple(map(tuple, gradient.arguments))
            guarded = tuple(
                position
                for (role, position), taker in zip(
                    gradient.arguments, gradient.op.inputs
                )
                if role == "output"
                and not op.outputs[position].differentiable
                and "float" in families_of(op, op.outputs[position])
                and is_differentiable(gradient.op, taker)
            )
            parts = [*map(_literal, (gradient.op.key, arguments, gradient.inputs))]
            parts += [f"guarded={guarded}"] if guarded else []
            fields["gradient"] = f"Gradient({', '.join(parts)})"
        return {k: v for k, v in fields.items() if v not in ("()", "{}", "False")}

    def _computed(self, size: Expression) -> str:
        return _rule(_words(size), self._code(size))

    def _size(self, size: Size) -> str:
        if isinstance(size, Wildcard):
            return string(size.value)
        is_name = self._kernel.is_named(size) or self._kernel.is_chosen(size)
        return (
            string(size.name)
            if isinstance(size, Name) and is_name
            else self._computed(size)
        )

    def _tensor(self, arg: Arg) -> str:
        kernel, op = self._kernel, self._kernel.op
        parts = [string(arg.name), string(kernel.dtype_of(arg))]
        if (shape := kernel.shape_of(arg)) is not None:
            parts.append(_tuple(map(self._size, shape)))
        if (like := kernel.like_of(arg)) is not None:
            parts.append(f"like={like}")
        flags = {
            "optional": op.takes_none(arg),
            "ref": arg.ref,
            "differentiable": is_differentiable(op, arg),
        }
        parts += [f"{name}=True" for name, is_set in flags.items() if is_set]
        return f"Tensor({', '.join(parts)})"

    def _attr(self, attr: Attr) -> str:
        parts = [
            attr.name,
            ATTR_TYPES[attr.type].kind,
            self._kernel.defaults.get(attr.name),
        ]
        return f"Attr({', '.join(_literal(p) for p in parts if p is not None)})"

    def _checks(self) -> Iterator[str]:
        rules = self._kernel.rules
        yield from (
            _rule(each.demand, _limit(each)) for each in limits_of(self._kernel)
        )
        for condition in rules.conditions if rules else ():
            for part in conjuncts(condition):
                yield _rule(f"{_words(part)} must hold", self._code(part))


def _limit(limit: Limit) -> str:
    attr, value = limit.attr, _read(limit.attr.name)
    if limit.allowed is None:
        return f"{f'len({value})' if attr.is_list else value} >= {attr.minimum}"
    return f"call.is_among({value}, {_literal(limit.allowed)})"
