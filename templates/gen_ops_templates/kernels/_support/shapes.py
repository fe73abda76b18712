"""Carries out an op's rules while an engine traces, which the compiled library cannot.

A size may be symbolic, or None if it is unknown. A rule that needs an unknown size is
passed over, since the library checks every call again when it runs.
"""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

from .specs import ANY, REST, Op, Rule, Size, Tensor

Shape: TypeAlias = tuple[Any, ...] | None
"""None if even the rank is unknown."""


class TensorType(NamedTuple):
    dtype: str
    shape: Shape


class _Unknown(Exception):
    """A rule needs a size that has no value yet."""


class Checker:
    """Checks one call. An engine's subclass says how to treat its own sizes."""

    dtype_error: type[Exception] = TypeError
    shape_error: type[Exception] = ValueError

    def __init__(
        self, op: Op, inputs: Sequence[TensorType | None], attrs: Sequence[Any]
    ) -> None:
        """An absent input is None, and a dtype is its name."""
        self.op, self._inputs = op, inputs
        self._values = {attr.name: value for attr, value in zip(op.attrs, attrs)}
        self._types: dict[str, str] = {}

    def require(self, condition: Any, message: Callable[[], str]) -> None:
        if not condition:
            raise self.shape_error(message())

    def chosen_size(self, at_most: Any) -> Any:
        """What stands for a size that the kernel will choose."""
        return None

    def min(self, a: Any, b: Any) -> Any:
        return min(a, b)

    def max(self, a: Any, b: Any) -> Any:
        return max(a, b)

    def is_among(self, value: Any, allowed: Sequence[Any]) -> bool:
        # TensorFlow rounds a float attr to 32 bits before it reaches a gradient.
        rounded = [
            ctypes.c_float(each).value for each in allowed if type(each) is float
        ]
        items = value if isinstance(value, (list, tuple)) else [value]
        return all(item in allowed or item in rounded for item in items)

    def __getitem__(self, name: str) -> Any:
        if self._values.get(name) is None:
            raise _Unknown
        return self._values[name]

    def outputs(self) -> list[TensorType]:
        """Raises if the call breaks a rule."""
        op = self.op
        self._check_dtypes()
        given = [
            (spec, tensor.shape)
            for spec, tensor in zip(op.inputs, self._inputs)
            if tensor is not None and tensor.shape is not None
        ]
        for spec, shape in given:
            self._read_sizes(spec, shape)
        for check in op.checks:
            if (holds := self._evaluate(check)) is not None:
                self._require(holds, check.text)
        for spec, shape in given:
            self._compare_computed_sizes(spec, shape)
        for name, at_most in op.chosen_sizes.items():
            self._values[name] = self.chosen_size(self._size(at_most, "an output"))
        return [
            TensorType(self._types.get(spec.dtype, spec.dtype), self._shape_of(spec))
            for spec in op.outputs
        ]

    def _check_dtypes(self) -> None:
        op, sources = self.op, dict[str, str]()

        def refuse(complaint: str) -> Exception:
            return self.dtype_error(f"{op.name}: {complaint}")

        def check_among(subject: str, found: str, allowed: Sequence[str]) -> None:
            if found not in allowed:
                wanted = f"{'one of ' if allowed[1:] else ''}{', '.join(allowed)}"
                raise refuse(f"{subject} must be {wanted}, not {found}")

        for spec, tensor in zip(op.inputs, self._inputs):
            if tensor is None:
                if not spec.optional:
                    raise refuse(f"{spec.name} must be a tensor, but is absent")
                continue
            allowed = op.types.get(spec.dtype, (spec.dtype,))
            check_among(f"the dtype of {spec.name}", tensor.dtype, allowed)
            source = sources.setdefault(spec.dtype, spec.name)
            wanted = self._types.setdefault(spec.dtype, tensor.dtype)
            if tensor.dtype != wanted:
                raise refuse(
                    f"{spec.name} must have the dtype of {source}, {wanted}, "
                    f"not {tensor.dtype}"
                )
        for name in (attr.name for attr in op.attrs if attr.kind == "type"):
            self._types[name] = self._values[name]
            check_among(name, self._types[name], op.types[name])

    def _read_sizes(self, spec: Tensor, found: tuple[Any, ...]) -> None:
        if spec.shape is None:
            return
        rest_rank = len(found) - len(spec.shape) + (REST in spec.shape)
        fits = rest_rank >= 0 if REST in spec.shape else rest_rank == 0
        self._require_shape(fits, spec, found)
        for size, value in _paired(spec.shape, found):
            if size == REST:
                known = self._values.setdefault(REST, value)
                self._require_shape(len(known) == len(value), spec, found)
                merged = (self._merge(*pair, spec, found) for pair in zip(known, value))
                self._values[REST] = tuple(merged)
            elif isinstance(size, str) and size != ANY:
                known = self._values.get(size)
                self._values[size] = self._merge(known, value, spec, found)

    def _compare_computed_sizes(self, spec: Tensor, found: tuple[Any, ...]) -> None:
        if spec.like is not None and (like := self._shape_of(spec)) is not None:
            self._require_shape(len(like) == len(found), spec, found)
            for wanted, value in zip(like, found):
                self._merge(wanted, value, spec, found)
        for size, value in _paired(spec.shape or (), found):
            if isinstance(size, Rule):
                self._merge(self._size(size, spec.name), value, spec, found)

    def _merge(self, known: Any, value: Any, spec: Tensor, found: Shape) -> Any:
        if known is None or value is None:
            return value if known is None else known
        self._require_shape(known == value, spec, found)
        return known

    def _shape_of(self, spec: Tensor) -> Shape:
        if spec.like is not None:
            like = self._inputs[spec.like]
            return like.shape if like else None
        sizes: list[Any] = []
        for size in spec.shape or ():
            if isinstance(size, Rule):
                sizes.append(self._size(size, spec.name))
            elif size != REST:
                sizes.append(self._values.get(size))
            elif REST in self._values:
                sizes += self._values[REST]
            else:
                return None
        return tuple(sizes)

    def _evaluate(self, rule: Rule) -> Any:
        try:
            return rule.value(self)
        except _Unknown:
            return None
        except ZeroDivisionError:
            reason = "divides by zero"
        except IndexError:
            reason = "needs a longer list"
        raise self.shape_error(self._message(f'the rule "{rule.text}" {reason}'))

    def _size(self, rule: Rule, subject: str) -> Any:
        size = self._evaluate(rule)
        if size is not None:
            self._require(
                size >= 0, f"{subject} would have the negative size {rule.text}"
            )
        if isinstance(size, int):
            self._require(
                size < 2**63, f'the rule "{rule.text}" does not fit in 64 bits'
            )
        return size

    def _require_shape(self, condition: Any, spec: Tensor, found: Shape) -> None:
        def message() -> str:
            texts = (s if isinstance(s, str) else s.text for s in spec.shape or ())
            wanted = f"[{', '.join(texts)}]"
            if spec.like is not None:
                wanted = f"of {self.op.inputs[spec.like].name}"
            shown = list(found or ())
            return self._message(
                f"{spec.name} must have the shape {wanted}, not {shown}"
            )

        self.require(condition, message)

    def _require(self, condition: Any, complaint: str) -> None:
        self.require(condition, lambda: self._message(complaint))

    def _message(self, complaint: str) -> str:
        known = ", ".join(
            f"{name} = {[*value] if isinstance(value, tuple) else value!r}"
            for name, value in self._values.items()
            if value is not None
        )
        return f"{self.op.name}: {complaint}" + (f" ({known})" if known else "")


def _paired(shape: tuple[Size, ...], found: tuple[Any, ...]) -> zip[tuple[Size, Any]]:
    """Each item of a shape with its size, and `...` with a tuple of them."""
    if REST in shape:
        start = shape.index(REST)
        end = len(found) - (len(shape) - start - 1)
        found = (*found[:start], found[start:end], *found[end:])
    return zip(shape, found)
