"""Works out the attrs that inputs determine, and makes tensors of Python values."""

from __future__ import annotations

from typing import Any

from ..protocol.backend import Backend
from ..protocol.lookup import loaded_package_backend
from ..specs.dtypes import ANY, can_hold
from ..specs.kinds import one_of
from ..specs.ops import ArgSpec, OpSpec, result_classes
from .attrs import UNSET, must_be, one_of_allowed
from .conversion import convert_input
from .python_values import Guess, choose, guess, stronger
from .ranges import fits

# A type attr, and the position in it if it is a list.
_Variable = tuple[str, int | None]
# An input, the list that holds one of its tensors, the position there, its variable.
_Slot = tuple[ArgSpec, list[Any], int, _Variable]
# The position of an input that is not a list, and the dtype that it was converted to.
Conversion = tuple[int, str]


def backends_with_preferences(spec: OpSpec, backend: Backend) -> list[Backend]:
    """The backends of a call that override `preferred_dtype`."""
    # The package's engine too, since a Graph may be recording calls that are for it.
    return [
        engine
        for engine in (backend, loaded_package_backend(spec))
        if engine is not None
        and type(engine).preferred_dtype is not Backend.preferred_dtype
    ]


class Inference:
    """What is known so far about one call, and which parameter said so."""

    def __init__(self, spec: OpSpec, attrs: dict[str, Any], backend: Backend) -> None:
        self.spec = spec
        self.attrs = attrs
        self.backend = backend
        self.lengths: dict[str, tuple[int, str]] = {}
        self.dtypes: dict[_Variable, tuple[str, str]] = {}
        self.of_inputs: dict[str, str] = {}
        self.conversions: list[Conversion] = []
        for name in spec.inferred.intersection(attrs):
            self._set_by_hand(name, attrs[name])

    def _set_by_hand(self, name: str, value: Any) -> None:
        if isinstance(value, int):
            self.lengths[name] = value, name
        elif isinstance(value, str):
            self.dtypes[name, None] = value, name
        elif isinstance(value, tuple):
            self.lengths[name] = len(value), name
            self.dtypes.update({(name, i): (d, name) for i, d in enumerate(value)})

    def slots(self, values: list[Any]) -> list[_Slot]:
        slots: list[_Slot] = []
        for index, arg in enumerate(self.spec.inputs):
            value = values[index]
            if value is None and arg.optional:
                continue
            if not arg.is_list:
                slots.append((arg, values, index, (arg.type, None)))
                continue
            if not isinstance(value, (list, tuple)):
                wanted = "a list of tensors"
                raise TypeError(must_be(self.spec, arg.param, wanted, value))
            items = values[index] = list(value)
            length_attr = arg.type if arg.is_mixed else arg.count
            if length_attr is not None:
                self._fix_length(length_attr, arg, len(items))
            for at in range(len(items)):
                slots.append((arg, items, at, (arg.type, at if arg.is_mixed else None)))
        return slots

    def _fix_length(self, name: str, arg: ArgSpec, length: int) -> None:
        known, source = self.lengths.setdefault(name, (length, arg.param))
        attr = self.spec.attr[name]
        if length != known:
            wanted = f"{known}, to match {source}"
        elif length < (attr.minimum or 0):
            wanted = f"at least {attr.minimum}"
        elif attr.allowed and not arg.is_mixed and length not in attr.allowed:
            wanted = one_of(attr.allowed)
        else:
            return
        raise ValueError(
            must_be(self.spec, f"the length of {arg.param}", wanted, length)
        )

    def settle_dtypes(self, slots: list[_Slot]) -> None:
        """Tensors fix dtypes first; Python values then follow them."""
        untyped: list[tuple[_Slot, Guess]] = []
        for slot in slots:
            arg, holder, index, variable = slot
            value = holder[index]
            if (value is None and arg.nullable) or type(value) in arg.scalars:
                continue
            if value is None:
                raise TypeError(must_be(self.spec, arg.param, "a tensor", None))
            if arg.type == "resource":  # a variable stands for its handle
                value = holder[index] = self._convert(arg, value, arg.type)
            dtype = self.backend.dtype_of(value)
            if dtype is None:
                if type(value) in result_classes:
                    fields = ", ".join(f".{name}" for name in value._fields)
                    wanted = f"one field of that result ({fields})"
                    raise TypeError(
                        f"{self.spec.function}(): {arg.param} must be {wanted}"
                    )
                untyped.append((slot, guess(value)))
            elif dtype != ANY:
                self._fix_dtype(arg, variable, dtype)
        if untyped:
            self._convert_python_values(untyped)

    def _fix_dtype(self, arg: ArgSpec, variable: _Variable, dtype: str) -> None:
        self.of_inputs.setdefault(arg.name, dtype)
        attr = self.spec.type_attrs.get(arg.type)
        if attr is None:
            if arg.type in (dtype, ANY):
                return
            wanted = repr(arg.type)
        elif attr.allowed is not None and dtype not in attr.allowed:
            wanted = one_of_allowed(attr)
        else:
            known, source = self.dtypes.setdefault(variable, (dtype, arg.param))
            if known == dtype:
                return
            wanted = f"{known!r}, to match {source}"
        problem = must_be(self.spec, f"the dtype of {arg.param}", wanted, dtype)
        raise TypeError(f"{problem}; cast it first")

    def _convert_python_values(self, untyped: list[tuple[_Slot, Guess]]) -> None:
        best: dict[_Variable, Guess] = {}
        for (_, _, _, variable), own in untyped:
            best[variable] = stronger(best.get(variable, own), own)
        # Arrays first, since the dtype that an engine prefers may depend on theirs.
        untyped.sort(key=lambda pair: not pair[1].firm)
        for (arg, holder, index, variable), own in untyped:
            value = holder[index]
            attr = self.spec.type_attrs.get(arg.type)
            if attr is None:
                dtype = self._untyped(arg, value, own) if arg.type == ANY else arg.type
            elif variable in self.dtypes:
                dtype = self.dtypes[variable][0]
            else:
                dtype = choose(best[variable], attr, self._preferred(arg, value))
                if dtype != ANY:
                    self._fix_dtype(arg, variable, dtype)
            if dtype == ANY and isinstance(value, (list, tuple)) and not value:
                dtype = "float32"
                self._fix_dtype(arg, variable, dtype)
            if not can_hold(dtype, own.dtype):
                raise TypeError(must_be(self.spec, arg.param, f"{dtype} data", value))
            holder[index] = self._convert(arg, value, dtype)
            if not arg.is_list:
                self.conversions.append((index, dtype))

    def _untyped(self, arg: ArgSpec, value: Any, own: Guess) -> str:
        preferred = None if own.firm else self._preferred(arg, value)
        return preferred if preferred and can_hold(preferred, own.dtype) else own.dtype

    def _preferred(self, arg: ArgSpec, value: Any) -> str | None:
        attrs = {name: v for name, v in self.attrs.items() if v is not UNSET}
        engines = backends_with_preferences(self.spec, self.backend)
        preferences = (
            e.preferred_dtype(self.spec, arg, self.of_inputs, attrs) for e in engines
        )
        return next(
            (
                preferred
                for preferred in preferences
                if preferred and fits(value, preferred)
            ),
            None,
        )

    def _convert(self, arg: ArgSpec, value: Any, dtype: str) -> Any:
        return convert_input(self.spec, arg, value, dtype, self.backend)

    def final_attrs(self) -> dict[str, Any]:
        final: dict[str, Any] = {}
        for attr in self.spec.attrs:
            name = attr.name
            if name in self.attrs:
                if self.attrs[name] is not UNSET:
                    final[name] = self.attrs[name]
            elif (name, None) in self.dtypes:
                final[name] = self.dtypes[name, None][0]
            elif name in self.lengths:
                length = self.lengths[name][0]
                final[name] = self._dtype_list(name, length) if attr.is_list else length
            elif attr.has_default:
                final[name] = attr.default
            elif not attr.optional and name not in self.spec.inferred:
                raise TypeError(
                    f"{self.spec.function}(): missing attr {attr.param} ({attr.type})"
                )
        return final

    def _dtype_list(self, name: str, length: int) -> tuple[str, ...]:
        return tuple(self.dtypes.get((name, at), (ANY,))[0] for at in range(length))
