"""The backend that collects calls into an ONNX model."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, overload

import onnx

from ...runtime import ArgSpec, AttrSpec, Backend, Node, OpSpec
from ...runtime.toolkit import ANY, DTypeLike
from .building import attributes, calls, inlining, lists, literals, nodes
from .building.builder import GraphBuilder
from .building.handle import source_of, unwrap
from .building.value import TensorLike, Value
from .export import assembling, saving
from .graph import ir
from .graph.constants import Constant
from .schema import dtypes, registry

if TYPE_CHECKING:
    from typing import Self

# `Model.node` has parameters of these names, so attrs are given with a `_` after them.
_TAKEN_NAMES = {f"{name}_": name for name in ("domain", "name", "outputs")}


class _OnnxBackend(Backend):
    """ONNX's rules for attrs and Python numbers, which hold outside a model too."""

    def translate_attr(self, attr: AttrSpec, value: Any) -> Any:
        return attributes.translated(attr, value)

    def preferred_dtype(
        self,
        spec: OpSpec,
        arg: ArgSpec,
        dtypes: Mapping[str, str],
        attrs: Mapping[str, Any],
    ) -> str | None:
        return literals.input_dtype(spec, arg.name, {**attrs, **dtypes})

    def load_library(self, path: str) -> None:
        """Does nothing: a model is built without kernels, and its session loads them."""


class NoModel(_OnnxBackend):
    """Where an ONNX package's calls go outside any model."""

    def execute(self, node: Node) -> NoReturn:
        raise RuntimeError(
            f"{node.spec.function}(): ONNX ops add nodes to a model; call it inside "
            f"`with Model() as m:` (from {__package__} import Model)"
        )


class Model(_OnnxBackend):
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
        self._builder = GraphBuilder(self)

    def __enter__(self) -> Self:
        self._builder.open_blocks += 1
        return super().__enter__()

    def __exit__(self, *exception: object) -> None:
        self._builder.open_blocks -= 1
        super().__exit__(*exception)

    def input(
        self,
        name: str,
        dtype: DTypeLike | int | onnx.TypeProto,
        shape: dtypes.ShapeLike = None,
    ) -> Value:
        """A graph input. In `shape`, a string is a symbolic size and None an unknown one."""
        builder, declared = self._builder, dtypes.checked_type(dtype, shape)
        value = ir.Value(
            builder.main, dtypes.dtype_of_type(declared), len(builder.nodes)
        )
        value.declared = declared
        builder.main.inputs.append(builder.name_exactly(value, name))
        return Value(builder, value)

    def initializer(
        self, name: str, data: Any, dtype: DTypeLike | int | None = None
    ) -> Value:
        """A named constant, such as a weight. A read-only memory map is not copied."""
        builder = self._builder
        wanted = ANY if dtype is None else dtypes.checked_dtype(dtype)
        scoped = builder.prefix + name if isinstance(name, str) and name else name
        value = builder.add_initializer(data, wanted)
        return Value(builder, builder.name_exactly(value, scoped))

    def scope(self, name: str) -> contextlib.AbstractContextManager[None]:
        """In a `with`, puts `name/` before the names of new nodes and initializers."""
        if not isinstance(name, str) or not name:
            raise ValueError(f"a scope needs a name, not {name!r}")
        return self._builder.inside(scope=name)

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
        with self._builder.active():
            return nodes.call(
                op, inputs, given, registry.plain_domain(domain), outputs, name
            )

    def inline(
        self, model: onnx.ModelProto, inputs: Mapping[str, TensorLike]
    ) -> dict[str, Value]:
        """Adds an existing model, with values for its inputs. Gives its outputs by name."""
        with self._builder.active():
            return inlining.inline(model, inputs, self._builder)

    def declare(
        self,
        value: Value,
        dtype: DTypeLike | int | onnx.TypeProto,
        shape: dtypes.ShapeLike = None,
    ) -> Value:
        """States the type of a value where it cannot be inferred. Returns the value."""
        declared = dtypes.checked_type(dtype, shape)
        own, name = self._unwrap(value, "declare()"), dtypes.dtype_of_type(declared)
        if own.dtype not in (ANY, name):
            raise TypeError(f"declare(): {own.name!r} is {own.dtype}, not {name}")
        own.dtype, own.declared = name, declared
        self._builder.shapes.invalidate(own)
        return value

    def build(self, outputs: Mapping[str, Value]) -> onnx.ModelProto:
        """The checked model that computes `outputs`, without the nodes they do not need."""
        model, weights = self._assemble(outputs, "build()")
        saving.embed(model, weights)
        return model

    def save(self, path: str | os.PathLike[str], outputs: Mapping[str, Value]) -> None:
        """Writes what `build` would give, of any size, with large weights in `PATH.data`."""
        saving.save(*self._assemble(outputs, "save()"), Path(path))

    def _assemble(
        self, outputs: Mapping[str, Value], context: str
    ) -> tuple[onnx.ModelProto, dict[str, Constant]]:
        if not isinstance(outputs, Mapping) or not outputs:
            raise TypeError(
                f"{context}: outputs must be a dict with at least one name and value, "
                'such as {"y": y}'
            )
        own = {
            k: self._unwrap(v, f"{context}: output {k!r}") for k, v in outputs.items()
        }
        builder, names = self._builder, self._builder.new_names(own, context)
        return assembling.assemble(builder.main, self._name, own, names, builder.shapes)

    def _unwrap(self, value: object, context: str) -> ir.Value:
        if not isinstance(value, Value):
            raise TypeError(
                f"{context}: expected one value of this model, not {value!r}"
            )
        return self._builder.readable(unwrap(value), context)

    def dtype_of(self, value: Any) -> str | None:
        if type(value) is Value:
            return value.dtype
        is_proto = isinstance(value, onnx.TensorProto)
        return dtypes.DTYPES.get(value.data_type) if is_proto else None

    def source_of(self, tensor: Any) -> Any:
        return source_of(tensor) if type(tensor) is Value else tensor

    def convert(self, value: Any, dtype: str) -> Any:
        if not isinstance(value, Value):
            return lists.to_value(value, dtype, self._builder)
        if dtype not in (ANY, value.dtype):
            raise TypeError(f"it is {value.dtype}")
        return value

    def alias(self, tensor: Any) -> Any:
        with self:
            return nodes.add("Identity", tensor)

    def supports(self, spec: OpSpec) -> bool:
        return spec.domain in self._custom_domains or registry.is_known(spec)

    def execute(self, node: Node) -> Any:
        if node.spec is inlining.INLINE:
            return inlining.execute(node, self._builder)
        return calls.execute(node, self._builder)
