"""The backend that collects calls into an ONNX model."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NoReturn, Self, overload

import onnx
from google.protobuf.message import EncodeError

from ...runtime import ArgSpec, AttrSpec, Backend, Node, OpSpec
from ...runtime.toolkit import ANY, DTypeLike
from . import (
    calls,
    checking,
    inlining,
    lists,
    literals,
    nodes,
    protos,
    saving,
    schemas,
)
from .attributes import translated
from .constants import Constant
from .draft import Draft
from .export import Export
from .structure import TensorLike, Value

# `Model.node` has parameters of these names, so attrs are given with a `_` after them.
_TAKEN_NAMES = {f"{name}_": name for name in ("domain", "name", "outputs")}


class _Onnx(Backend):
    def translate_attr(self, attr: AttrSpec, value: Any) -> Any:
        return translated(attr, value)

    def preferred_dtype(
        self,
        spec: OpSpec,
        arg: ArgSpec,
        dtypes: Mapping[str, str],
        attrs: Mapping[str, Any],
    ) -> str | None:
        return literals.input_dtype(spec, arg.name, {**attrs, **dtypes})


class NoModel(_Onnx):
    """Where an ONNX package's calls go outside any model."""

    def execute(self, node: Node) -> NoReturn:
        raise RuntimeError(
            f"{node.spec.function}(): ONNX ops add nodes to a model; call it inside "
            f"`with Model() as m:` (from {__package__} import Model)"
        )


class Model(_Onnx):
    """Inside `with Model() as m:`, calls add nodes; `m.build` gives the ModelProto.

    `custom_domains` are those that the runtime will have kernels for. An op of any other
    domain that onnx and onnxruntime do not know is replaced by its decomposition, if any.
    """

    def __init__(
        self, name: str = "model", *, custom_domains: Iterable[str] = ()
    ) -> None:
        if isinstance(custom_domains, str):
            raise TypeError("custom_domains must be a list of names, not one string")
        self._name = name
        self._custom_domains = frozenset(custom_domains)
        self._draft = Draft(self)

    def __enter__(self) -> Self:
        self._draft.open_blocks += 1
        return super().__enter__()

    def __exit__(self, *exception: object) -> None:
        self._draft.open_blocks -= 1
        super().__exit__(*exception)

    def input(
        self,
        name: str,
        dtype: DTypeLike | int | onnx.TypeProto,
        shape: protos.Shape = None,
    ) -> Value:
        """A graph input. In `shape`, a string is a symbolic size and None an unknown one."""
        stated, main = protos.stated_type(dtype, shape), self._draft.main
        value = Value(main, name, protos.dtype_of_type(stated), stated)
        main.inputs.append(self._draft.publish(value))
        return value

    def initializer(
        self, name: str, data: Any, dtype: DTypeLike | int | None = None
    ) -> Value:
        """A named constant, such as a weight. A read-only memory map is not copied."""
        draft = self._draft
        wanted = ANY if dtype is None else protos.checked_dtype(dtype)
        scoped = draft.prefix + name if isinstance(name, str) and name else name
        return draft.publish(draft.weight(scoped, data, wanted))

    def scope(self, name: str) -> contextlib.AbstractContextManager[None]:
        """In a `with`, puts `name/` before the names of new nodes and initializers."""
        if not isinstance(name, str) or not name:
            raise ValueError(f"a scope needs a name, not {name!r}")
        return self._draft.scope(name)

    @overload
    def node(
        self, op: str, /, *inputs: TensorLike | None, outputs: int, **attrs: Any
    ) -> Any: ...
    @overload
    def node(self, op: str, /, *inputs: TensorLike | None, **attrs: Any) -> Value: ...
    def node(
        self,
        op: str,
        /,
        *inputs: TensorLike | None,
        domain: str = "",
        outputs: int = 1,
        name: str | None = None,
        **attrs: Any,
    ) -> Any:
        """Adds a node that no wrapper covers. Gives its output, or a tuple of several."""
        if not isinstance(op, str) or not op or not isinstance(domain, str):
            raise TypeError("node(): the op and its domain must be given by name")
        if type(outputs) is not int or outputs < 1:
            raise ValueError(f"node(): outputs must be a count from 1, not {outputs!r}")
        while inputs and inputs[-1] is None:
            inputs = inputs[:-1]
        given = {_TAKEN_NAMES.get(k, k): v for k, v in attrs.items() if v is not None}
        with self._draft.active():
            return nodes.call(
                op, schemas.plain_domain(domain), inputs, given, outputs, name
            )

    def inline(
        self, model: onnx.ModelProto, inputs: Mapping[str, TensorLike]
    ) -> dict[str, Value]:
        """Adds an existing model, with values for its inputs. Gives its outputs by name."""
        with self._draft.active():
            return inlining.call(model, inputs, self._draft)

    def declare(
        self,
        value: Value,
        dtype: DTypeLike | int | onnx.TypeProto,
        shape: protos.Shape = None,
    ) -> Value:
        """States the type of a value where it cannot be inferred. Returns the value."""
        stated = protos.stated_type(dtype, shape)
        name = protos.dtype_of_type(stated)
        if self._draft.visible(value, "declare()").dtype not in (ANY, name):
            raise TypeError(f"declare(): {value.name!r} is {value.dtype}, not {name}")
        value.dtype, value._stated = name, stated
        self._draft.shapes.forget(value)
        return value

    def build(self, outputs: Mapping[str, Value]) -> onnx.ModelProto:
        """The checked model that computes `outputs`, without the nodes they do not need."""
        model, weights = self._checked(outputs, "build()")
        saving.embed(model, weights)
        return model

    def save(self, path: str | os.PathLike[str], outputs: Mapping[str, Value]) -> None:
        """Writes what `build` would give, of any size, with large weights in `PATH.data`."""
        target = Path(path)
        saving.save(*self._checked(outputs, "save()"), target)

    def _checked(
        self, outputs: Mapping[str, Value], context: str
    ) -> tuple[onnx.ModelProto, dict[str, Constant]]:
        """The model, and by name the initializers that it has yet to be given."""
        draft = self._draft
        if not isinstance(outputs, Mapping) or not outputs:
            raise TypeError(
                f"{context}: outputs must be a dict with at least one name and value, "
                'such as {"y": y}'
            )
        for name, value in outputs.items():
            draft.visible(value, f"{context}: output {name!r}")
        export = Export(draft.names_for(outputs, context), draft.shapes.fact_of)
        model = export.model(draft.main, outputs, self._name)
        try:
            model = checking.complete(model, export, draft, outputs)
        except EncodeError:
            raise ValueError(
                f"{context}: the nodes take more than protobuf's 2 GB; give large tensors "
                "to Model.initializer in place of attrs, and use Model.save"
            ) from None
        return model, export.take_constants(model)

    def dtype_of(self, value: Any) -> str | None:
        if type(value) is Value:
            return value.dtype
        if isinstance(value, onnx.TensorProto):
            return protos.DTYPES.get(value.data_type)
        return None

    def convert(self, value: Any, dtype: str) -> Value:
        lists.refuse_symbols(value, dtype)
        if lists.holds_values(value):
            return lists.joined(value, dtype, self._draft)
        if not isinstance(value, Value):
            return self._draft.constant(value, dtype)
        if dtype not in (ANY, value.dtype):
            raise TypeError(f"it is {value.dtype}")
        return value

    def alias(self, tensor: Any) -> Any:
        with self:  # a copy would be a value that no node made
            return nodes.add("Identity", tensor)

    def supports(self, spec: OpSpec) -> bool:
        return spec.domain in self._custom_domains or schemas.is_known(spec)

    def execute(self, node: Node) -> Any:
        if node.spec is not inlining.INLINE:
            return calls.add(node, self._draft)
        inputs = zip(node.attrs["names"], calls.inputs_of(node, self._draft))
        return inlining.add(node.attrs["model"], dict(inputs), self._draft)
