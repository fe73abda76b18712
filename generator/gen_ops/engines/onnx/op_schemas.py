"""An OpSchema, of onnx or of onnxruntime, as an op."""

from __future__ import annotations

import inspect
import re
from dataclasses import replace
from typing import Any

import onnx

from ...backends.onnx.schema import (
    ATTR_TYPES,
    DTYPE_ATTRS,
    DTYPES,
    PLAIN_TYPES,
    array_of,
    type_parameter,
    written_types,
)
from ...model import (
    KINDS,
    AnyDType,
    Arg,
    ArgType,
    Attr,
    DType,
    FromAttr,
    ListOf,
    Op,
    TensorValue,
    tidy,
)
from ...model.names import claim
from ...runtime.specs.attr_types import parse_attr_type
from ...runtime.specs.dtypes import FAMILY, parse_dtype
from ..importing import Unsupported, plain_value
from .pythonic import pythonic

_ATTR_TYPES = {number: parse_attr_type(text) for number, text in ATTR_TYPES.items()}
_WRITABLE_DEFAULTS = {*PLAIN_TYPES, onnx.AttributeProto.TENSOR}
_TYPE = KINDS["type"]
_FIRST_SENTENCE = re.compile(r"(.+?(?<!e\.g)(?<!i\.e)\.)(?:\s+(?=[A-Z])|$)", re.DOTALL)


def convert(schema: Any, version: int) -> Op:
    types = _Types(schema)
    inputs = tuple(types.input(formal) for formal in schema.inputs)
    # Schemas keep no order. The alphabet's would put If's else before its then.
    names = sorted(schema.attributes, key=lambda name: (name != "then_branch", name))
    attrs = [_attr(schema.attributes[name]) for name in names]
    outputs = [types.output(formal) for formal in schema.outputs]
    for index, attr in enumerate(attrs):
        if attr.name in DTYPE_ATTRS and attr.type is KINDS["int"] and schema.outputs:
            attrs[index] = _as_dtype(attr)
            if (
                len(outputs) == 1
                and outputs[0].type == AnyDType()
                and not attrs[index].optional
            ):
                outputs[0] = replace(outputs[0], type=FromAttr(attr.name))
                allowed = types.allowed(schema.outputs[0])
                attrs[index] = replace(attrs[index], allowed=allowed)
    summary, description = _split_doc(_text(schema.doc))
    deprecated = (
        f"ONNX dropped it in opset {schema.since_version}." if schema.deprecated else ""
    )
    op = Op(
        name=schema.name,
        domain=schema.domain,
        version=version,
        summary=summary,
        description=description,
        deprecated=deprecated,
        inputs=inputs,
        outputs=tuple(outputs),
        attrs=(*attrs, *types.attrs.values()),
    )
    return pythonic(op)


def _text(text: str | None) -> str:
    return tidy(inspect.cleandoc(text or ""))


def _split_doc(doc: str) -> tuple[str, str]:
    paragraph, gap, rest = doc.partition("\n\n")
    sentence = _FIRST_SENTENCE.match(paragraph)
    summary = sentence[1] if sentence else paragraph
    if "```" in summary or re.search(r"\n\s*[-*|]", summary):
        return "", doc
    after = paragraph[sentence.end() :] if sentence else ""
    return " ".join(summary.split()), tidy(after + gap + rest)


class _Types:
    """Makes a type attr of each type parameter that an input determines."""

    def __init__(self, schema: Any) -> None:
        self._schema = schema
        self._taken = set(schema.attributes)
        self.attrs: dict[tuple[str, bool], Attr] = {}

    def allowed(self, formal: Any) -> tuple[str, ...]:
        names = []
        for written in written_types(self._schema, formal):
            name = parse_dtype(written)
            if name is None:
                raise Unsupported(
                    f"{formal.name!r} has the type {written}, which gen-ops does not know"
                )
            names.append(name)
        order = list(FAMILY)
        # Sorted, as some schemas list them in an order that varies from run to run.
        return tuple(
            sorted(
                set(names),
                key=lambda n: (order.index(n) if n in FAMILY else len(order), n),
            )
        )

    def input(self, formal: Any) -> Arg:
        allowed, (parameter, is_mixed) = self.allowed(formal), type_parameter(formal)
        if len(allowed) == 1:
            return _arg(formal, DType(allowed[0]))
        if (parameter, is_mixed) not in self.attrs:
            name, kind = claim(parameter, self._taken), (
                ListOf(_TYPE) if is_mixed else _TYPE
            )
            self.attrs[parameter, is_mixed] = Attr(
                name=name, type=kind, allowed=allowed or None
            )
        arg = _arg(formal, FromAttr(self.attrs[parameter, is_mixed].name))
        return replace(arg, variadic=False) if is_mixed else arg

    def output(self, formal: Any) -> Arg:
        allowed, (parameter, is_mixed) = self.allowed(formal), type_parameter(formal)
        if len(allowed) == 1:
            return _arg(formal, DType(allowed[0]))
        attr = None if is_mixed else self.attrs.get((parameter, False))
        return _arg(formal, FromAttr(attr.name) if attr else AnyDType())


def _arg(formal: Any, arg_type: ArgType) -> Arg:
    return Arg(
        name=formal.name,
        type=arg_type,
        optional=formal.option.name == "Optional",
        variadic=formal.option.name == "Variadic",
        description=_text(formal.description),
    )


def _attr(schema: Any) -> Attr:
    attr_type = _ATTR_TYPES.get(int(schema.type))
    if attr_type is None:
        raise Unsupported(f"attr {schema.name!r} has the unknown type {schema.type}")
    attr = Attr(name=schema.name, type=attr_type, description=_text(schema.description))
    default = onnx.AttributeProto.FromString(schema._default_value)
    if default.type == onnx.AttributeProto.UNDEFINED:
        return replace(attr, optional=not schema.required)
    if default.type != int(schema.type) or default.type not in _WRITABLE_DEFAULTS:
        return replace(attr, optional=True)  # so that ONNX applies the default itself
    value = onnx.helper.get_attribute_value(default)
    if isinstance(value, onnx.TensorProto):
        array = array_of(value)
        items = [
            plain_value(i) if type(i) is bytes else i for i in array.ravel().tolist()
        ]
        value = TensorValue(DTYPES[value.data_type], array.shape, tuple(items))
    return replace(attr, default=plain_value(value))


def _as_dtype(attr: Attr) -> Attr:
    if attr.has_default and attr.default in DTYPES:
        return replace(attr, type=_TYPE, default=DTYPES[attr.default])
    unset = Attr(name=attr.name, type=_TYPE, description=attr.description)
    return replace(unset, optional=attr.optional or attr.has_default)
