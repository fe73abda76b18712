"""Attr values in the two forms that TensorFlow takes: Python objects and protos."""

from __future__ import annotations

import contextlib
import functools
import numbers
from collections.abc import Callable, Container, Mapping
from typing import Any

import tensorflow as tf  # type: ignore[import-untyped, unused-ignore]

from ...runtime import AttrSpec, Node, TensorValue
from ...runtime.toolkit import ANY, fits
from .dtypes import dtype_number_of
from .internals import TensorShapeProto
from .values import to_tensor_proto

VALUE_FIELDS = {"string": "s", "int": "i", "float": "f", "bool": "b"}
"""TensorFlow's attr kinds, and the field of an AttrValue that holds each."""
VALUE_FIELDS |= {kind: kind for kind in ("type", "shape", "tensor", "func")}


@functools.cache
def split_type(attr_type: str) -> tuple[str, bool]:
    """Splits an OpDef's type such as `list(int)` into its kind and whether it is a list."""
    attr = AttrSpec("", attr_type)
    return attr.kind, attr.is_list


def translated(attr: AttrSpec, value: Any) -> Any:
    """Reads the further forms that TensorFlow's wrappers take, such as a dtype's number."""
    if value is None:
        return attr.default if attr.has_default and "none" not in attr.members else None
    if not attr.is_list:
        return _translated_item(attr.kind, value)
    if not isinstance(value, (list, tuple)):
        return value
    return [_translated_item(attr.kind, item) for item in value]


def _translated_item(kind: str, value: Any) -> Any:
    is_int = isinstance(value, numbers.Integral) and not isinstance(value, bool)
    if kind == "type" and (is_int or isinstance(value, (str, type, tf.DType))):
        with contextlib.suppress(TypeError):
            return tf.as_dtype(value).base_dtype.name
    if kind == "shape" and (is_int or type(value) is TensorShapeProto):
        with contextlib.suppress(ValueError):
            return tf.TensorShape(value)
    if kind == "func" and isinstance(value, (str, bytes)):
        return tf.compat.v1.NameAttrList(name=value)
    return value


def _shape_list(shape: tuple[int | None, ...] | None) -> list[int | None] | None:
    return None if shape is None else list(shape)


def _float32(number: float) -> float:
    if not -3e38 < number < 3e38 and not fits(number, "float32"):
        raise ValueError("a value does not fit")
    return number


def _registered(function: Any) -> Any:
    if hasattr(function, "add_to_graph"):
        function.add_to_graph()
    return function


@functools.cache
def eager_form(attr_type: str) -> Callable[[Any], Any] | None:
    """What turns a value into the form for eager calls; None if it has that already."""
    kind, is_list = split_type(attr_type)
    forms: dict[str, Callable[[Any], Any]]
    forms = {
        "type": dtype_number_of,
        "shape": _shape_list,
        "func": _registered,
        "float": _float32,
    }
    form = forms.get(kind)
    if not is_list:
        return form
    return list if form is None else lambda items: [form(item) for item in items]


def eager_attrs(
    attrs: Mapping[str, Any], types: Mapping[str, str], skipped: Container[str] = ()
) -> tuple[Any, ...]:
    """The attrs as eager calls take them: `(name, value, name, value, ...)`."""
    flat: list[Any] = []
    for name, value in attrs.items():
        if name not in skipped:
            form = eager_form(types[name])
            flat += name, form(value) if form else value
    return tuple(flat)


def tensor_value(proto: Any) -> TensorValue:
    array = tf.make_ndarray(proto)
    return TensorValue(
        tf.as_dtype(proto.dtype).name, array.shape, tuple(array.ravel().tolist())
    )


def from_proto(proto: Any, attr_type: str) -> Any:
    """An AttrValue as the runtime holds it."""
    kind, is_list = split_type(attr_type)
    readers: dict[str, Callable[[Any], Any]] = {
        "type": lambda number: tf.as_dtype(number).name,
        "shape": lambda p: (
            None if p.unknown_rank else tuple(tf.TensorShape(p).as_list())
        ),
        "tensor": tensor_value,
    }
    read = readers.get(kind, lambda value: value)
    field = getattr(proto.list if is_list else proto, VALUE_FIELDS[kind])
    return tuple(map(read, field)) if is_list else read(field)


def to_proto(
    value: Any, attr_type: str, node: Node | None = None, graph: Any = None
) -> Any:
    """Only tensors need the `node`, and only functions the `graph`."""
    kind, is_list = split_type(attr_type)
    field = VALUE_FIELDS[kind]
    if is_list:
        items = [_field_value(item, kind, node, graph) for item in value]
        return tf.compat.v1.AttrValue(list={field: items})
    return tf.compat.v1.AttrValue(**{field: _field_value(value, kind, node, graph)})


def _field_value(value: Any, kind: str, node: Node | None, graph: Any) -> Any:
    if kind == "string":
        return value.encode() if isinstance(value, str) else value
    if kind == "type":
        return dtype_number_of(value)
    if kind == "shape":
        return tf.TensorShape(value).as_proto()
    if kind == "tensor":
        return to_tensor_proto(value, _stated_dtype(value, node))
    if kind == "func" and not isinstance(value, tf.compat.v1.NameAttrList):
        value.add_to_graph(graph)
        return tf.compat.v1.NameAttrList(name=value.name)
    return value


def _stated_dtype(value: Any, node: Node | None) -> str:
    """An op such as Const states the dtype of its tensor in another attr."""
    if node is None or "dtype" not in node.spec.type_attrs:
        return ANY
    if isinstance(value, TensorValue) and node.op not in ("Const", "HostConst"):
        return ANY  # the value has its own dtype, and the attr may describe an output
    return str(node.attrs.get("dtype", ANY))


def concrete(function: Any, node: Node, attr: AttrSpec, backend: Any) -> Any:
    """Traces a Python function over the op's list of inputs, as `If` and `While` call it."""
    if hasattr(function, "add_to_graph") or not callable(function):
        return function
    lists = [(a.param, v) for a, v in zip(node.spec.inputs, node.inputs) if a.is_mixed]
    problem = (
        "its arguments are not known; pass tf.function(f).get_concrete_function(...)"
    )
    if len(lists) == 1:
        specs = [tf.TensorSpec(None, tensor.dtype) for tensor in lists[0][1]]
        with backend:
            traced = tf.function(lambda *a: function(*a)).get_concrete_function(*specs)
        if not traced.captured_inputs:
            return traced
        problem = (
            "it uses tensors or variables from outside; "
            f"add them to {lists[0][0]}, and take them as arguments"
        )
    raise TypeError(
        f"{node.spec.function}(): {attr.param} cannot be traced, as {problem}"
    )
