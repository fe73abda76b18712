"""Turns the arguments of a call into a checked Node."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

from ..protocol.backend import Backend
from ..protocol.lookup import loaded_package_backend
from ..protocol.node import Node
from ..specs.ops import OpSpec
from .attrs import UNSET, attr_check, is_ambiguous_none, must_be
from .conversion import convert_input
from .inference import Conversion, Inference, backends_with_preferences
from .python_values import guess

_MAX_REMEMBERED = 256


class Binder:
    """Checks the calls of one op, and remembers what inputs of given dtypes imply."""

    def __init__(self, spec: OpSpec) -> None:
        self.spec = spec
        self.checks = {attr.name: attr_check(spec, attr) for attr in spec.attrs}
        self.settable = tuple(a for a in spec.attrs if a.name not in spec.inferred)
        self._settable_names = {attr.name for attr in self.settable}
        self._has_lists = any(arg.is_list for arg in spec.inputs)
        self._has_optional_attrs = any(attr.optional for attr in self.settable)
        # A variable that is given for a resource is converted, whatever its dtype.
        self._may_remember = all(arg.type != "resource" for arg in spec.inputs)
        self._implied: dict[object, tuple[dict[str, Any], list[Conversion]]] = {}

    def bind(
        self,
        inputs: Sequence[Any],
        attrs: dict[str, Any],
        name: str | None,
        output_count: int | None,
        backend: Backend,
    ) -> Node:
        spec = self.spec
        if name is not None and not isinstance(name, str):
            raise TypeError(must_be(spec, "the node's name", "a string or None", name))
        if len(inputs) != len(spec.inputs):
            inputs = self._padded(inputs)
        if backend.checks_arguments(spec):
            given = tuple(map(_lists_copied, inputs))
            return Node(
                spec, name, given, self._as_given(attrs, backend), output_count, given
            )
        checked = self._checked(attrs, backend) if attrs else attrs
        is_usual = self._may_remember and attrs.keys() == self._settable_names
        dtypes = self._dtypes(inputs, backend) if is_usual else None
        remembered = self._implied.get(dtypes)
        if remembered is not None:
            implied, conversions = remembered
            final = implied | checked
            if self._has_optional_attrs:
                final = {k: value for k, value in final.items() if value is not UNSET}
            given, tensors = self._copied(inputs), self._copied(inputs)
            if conversions:
                tensors = self._converted(tensors, conversions, backend)
            return Node(spec, name, tensors, final, output_count, given)

        values = list(inputs)
        inference = Inference(spec, checked, backend)
        inference.settle_dtypes(inference.slots(values))
        final = inference.final_attrs()
        if dtypes is not None and len(self._implied) < _MAX_REMEMBERED:
            # With a place for each settable attr, so that they stay in the engine's order.
            implied = {
                key: None if key in checked else final[key]
                for key in spec.attr
                if key in checked or key in final
            }
            self._implied[dtypes] = implied, inference.conversions
        given = self._copied(inputs)
        node = Node(spec, name, tuple(values), final, output_count, given)
        node._set_by_hand = tuple(spec.inferred.intersection(attrs))
        return node

    def _as_given(self, attrs: dict[str, Any], backend: Backend) -> dict[str, Any]:
        given = {}
        for name, value in attrs.items():
            if name not in self.checks:
                raise self._unknown(name)
            is_unset = value is None and self.spec.attr[name].optional
            given[name] = UNSET if is_unset else _lists_copied(value)
        return Inference(self.spec, given, backend).final_attrs()

    def _unknown(self, name: str) -> TypeError:
        known = ", ".join(self.checks) or "none"
        message = f"unknown attr {name!r}; its attrs: {known}"
        return TypeError(f"{self.spec.function}(): {message}")

    def _dtypes(self, inputs: Sequence[Any], backend: Backend) -> object:
        """The cache key of a call's inputs; None if their dtypes do not decide inference."""
        dtypes: list[object] = []
        for arg, value in zip(self.spec.inputs, inputs):
            dtype: object
            if value is None:
                dtype = False
            elif not arg.is_list:
                dtype = (
                    type(value) in arg.scalars
                    or backend.dtype_of(value)
                    or self._kind_of_number(value, backend)
                )
            elif type(value) is list or type(value) is tuple:
                items = tuple(
                    [
                        v is not None
                        and (type(v) in arg.scalars or backend.dtype_of(v))
                        for v in value
                    ]
                )
                dtype = None if None in items else items
            else:
                return None
            if dtype is None:
                return None
            dtypes.append(dtype)
        return tuple(dtypes)

    def _kind_of_number(self, value: Any, backend: Backend) -> object:
        if type(value) not in (int, float) or backends_with_preferences(
            self.spec, backend
        ):
            return None
        return guess(value)

    def _converted(
        self, inputs: Sequence[Any], conversions: list[Conversion], backend: Backend
    ) -> tuple[Any, ...]:
        spec, values = self.spec, list(inputs)
        for at, dtype in conversions:
            values[at] = convert_input(
                spec, spec.inputs[at], values[at], dtype, backend
            )
        return tuple(values)

    def _copied(self, inputs: Sequence[Any]) -> tuple[Any, ...]:
        if not self._has_lists:
            return tuple(inputs)
        pairs = zip(self.spec.inputs, inputs)
        return tuple([list(v) if a.is_list and v is not None else v for a, v in pairs])

    def _checked(self, attrs: dict[str, Any], backend: Backend) -> dict[str, Any]:
        checked = {}
        for name, value in attrs.items():
            check = self.checks.get(name)
            if check is None:
                raise self._unknown(name)
            if value is None and is_ambiguous_none(self.spec.attr[name]):
                value = self._translated(name, None, backend)
            try:
                checked[name] = check(value)
                continue
            except (TypeError, ValueError):
                translated = self._translated(name, value, backend)
                if translated is value:
                    raise
            checked[name] = check(translated)  # outside, so that one error is shown
        return checked

    def _translated(self, name: str, value: Any, backend: Backend) -> Any:
        # The package's engine too, since a Graph may be recording calls that are for it.
        for engine in (backend, loaded_package_backend(self.spec)):
            if engine is not None:
                translated = engine.translate_attr(self.spec.attr[name], value)
                if translated is not value:
                    return translated
        return value

    def _padded(self, inputs: Sequence[Any]) -> list[Any]:
        spec = self.spec
        absent = spec.inputs[len(inputs) :]
        if not absent or not all(arg.optional for arg in absent):
            names = ", ".join(arg.param for arg in spec.inputs)
            raise TypeError(
                f"{spec.function}(): takes {len(spec.inputs)} inputs ({names}), "
                f"not {len(inputs)}"
            )
        return [*inputs, *[None] * len(absent)]


def _lists_copied(value: Any) -> Any:
    """A recording keeps the node, and the caller may change a list later."""
    return list(map(_lists_copied, value)) if type(value) is list else value


binder_for = functools.cache(Binder)
