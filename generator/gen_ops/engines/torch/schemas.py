"""Turns one of PyTorch's schemas into an op, as plain data."""

from __future__ import annotations

import contextlib
import re
from typing import Any

import torch

from ...backends.torch import enums, internals
from ...backends.torch.registry import argument_names, results_of
from ...model.names import claim
from ..importing import Unsupported

Fields = dict[str, Any]

_TYPES = {
    "AnyType": "object(typing.Any)",
    "BoolType": "bool",
    "ClassType": "object(torch.ScriptObject)",
    "ComplexType": "complex",
    "DeviceObjType": "object(torch.device) | string",
    "DictType": "object(typing.Any)",
    "FloatType": "float",
    "GeneratorType": "object(torch.Generator)",
    "IntType": "int",
    "LayoutType": "object(torch.layout) | string",
    "MemoryFormatType": "object(torch.memory_format) | string",
    "NumberType": "number",
    "PyObjectType": "object(typing.Any)",
    "QSchemeType": "object(torch.qscheme)",
    "ScalarTypeType": "type",
    "StorageType": "object(torch.UntypedStorage)",
    "StreamObjType": "object(torch.Stream)",
    "StringType": "string",
    "SymBoolType": "bool | object(torch.SymBool)",
    "SymFloatType": "float | object(torch.SymFloat)",
    "SymIntType": "int | object(torch.SymInt)",
    "TensorType": "object(torch.Tensor)",
    "TupleType": "object(typing.Any)",
}
_RESULT_TYPES = {
    **_TYPES,
    **dict.fromkeys((*enums.BY_NAME, "QSchemeType"), "int"),
    "DeviceObjType": "object(torch.device)",
}
_PYTHON_TYPES: dict[str, type] = {
    "BoolType": bool,
    "ComplexType": complex,
    "FloatType": float,
    "IntType": int,
    "StringType": str,
    "SymBoolType": bool,
    "SymFloatType": float,
    "SymIntType": int,
}
"""What a default must equal a value of."""
_SUMMARY_END = re.compile(r"\n\s*\n|^(?=[A-Z][\w ]*:\n[ \t])", re.MULTILINE)
_QUOTED = re.compile(r'"(\\.|[^"\\])*"')


def convert(schema: Any, is_random: bool = False, docstring: str = "") -> Fields:
    try:
        return _convert(schema, is_random, docstring)
    except UnicodeDecodeError:
        raise Unsupported("one of its defaults is not UTF-8 text") from None


def _convert(schema: Any, is_random: bool, docstring: str) -> Fields:
    if "..." in _QUOTED.sub("", str(schema)):
        raise Unsupported("its schema does not list its arguments and results")
    namespace, _, name = schema.name.rpartition("::")
    takes_numbers = namespace == "prims" or (
        namespace == "aten" and internals.takes_numbers_as_tensors(name)
    )
    inputs, attrs, order = [], [], []
    # PyTorch lets a required list follow a default. Python does not, so that default goes.
    required = [
        at
        for at, argument in enumerate(schema.arguments)
        if not argument.has_default_value() and not argument.kwarg_only
    ]
    for at, (word, argument) in enumerate(
        zip(argument_names(schema), schema.arguments)
    ):
        if tensors := _tensors(argument):
            inputs.append({"name": word, **_input(argument, tensors, takes_numbers)})
        else:
            attrs.append({"name": word, **_attr(argument)})
            if at < max(required, default=0):
                attrs[-1].pop("default", None)
        order += ["*", word] if argument.kwarg_only and "*" not in order else [word]
    outputs = _outputs(results_of(schema))
    fields = {
        "name": name,
        "domain": namespace,
        "overload": schema.overload_name,
        **_docs(docstring),
        "order": f"({', '.join(order)})",
        "stateful": is_random,
        "inputs": inputs,
        "outputs": outputs,
        "attrs": attrs,
    }
    op = {key: value for key, value in fields.items() if value}
    if any(output.get("variadic") for output in outputs):
        op["output_count"] = False
    return op


def _docs(docstring: str) -> Fields:
    """The first paragraph is the summary, unless a section such as `Args:` starts sooner."""
    summary, *rest = _SUMMARY_END.split(docstring, maxsplit=1)
    return {
        "summary": " ".join(summary.split()),
        "description": "".join(rest).strip("\n"),
    }


def _unwrapped(schema_type: Any, kind: str) -> tuple[Any, bool]:
    is_wrapped = schema_type.kind() == kind
    return schema_type.getElementType() if is_wrapped else schema_type, is_wrapped


def _tensors(argument: Any) -> Fields | None:
    """The keys of a tensor or a list of tensors; None for any other type."""
    inner, is_optional = _unwrapped(argument.real_type, "OptionalType")
    inner, is_list = _unwrapped(inner, "ListType")
    inner, has_gaps = _unwrapped(inner, "OptionalType")
    if inner.kind() != "TensorType":
        return None
    # A default can only be None. Without one, a list has no other way to say it takes None.
    is_absent = argument.has_default_value() or (is_optional and is_list)
    is_nullable = has_gaps or (is_optional and not is_absent)
    flags = {"variadic": is_list, "optional": is_absent}
    return {
        "type": "any | none" if is_nullable else "any",
        **{key: True for key, is_set in flags.items() if is_set},
    }


def _input(argument: Any, fields: Fields, takes_numbers: bool) -> Fields:
    if argument.has_default_value() and argument.default_value is not None:
        raise Unsupported(f"the default of {argument.name} is no tensor")
    if argument.is_write:
        return {**fields, "ref": True}
    if takes_numbers and argument.real_type.kind() == "TensorType":
        return {**fields, "scalars": ["bool", "int", "float", "complex"]}
    return fields


def _attr(argument: Any) -> Fields:
    inner, is_optional = _unwrapped(argument.real_type, "OptionalType")
    text = _type(inner, _TYPES)
    item, is_list = _unwrapped(inner, "ListType")
    if is_list and argument.N and item.kind() in ("IntType", "SymIntType", "FloatType"):
        text = f"{'float' if item.kind() == 'FloatType' else 'int'} | {text}"
    if argument.has_default_value() and argument.default_value is None:
        # `bool flag=None` may be left out, but a None that is passed becomes False.
        omission = {} if is_optional else {"omit_none": True}
        return {"type": text, "optional": True, **omission}
    fields: Fields = {"type": f"{text} | none" if is_optional else text}
    if argument.has_default_value():
        value = argument.default_value
        if is_list != isinstance(value, list):
            raise Unsupported(f"the default of {argument.name} is not of its type")
        fields["default"] = _default(argument.name, value, item.kind())
    return fields


def _default(name: str, value: Any, kind: str) -> Any:
    if isinstance(value, list):
        return [_default(name, item, kind) for item in value]
    if kind == "DeviceObjType":
        if isinstance(value, (str, torch.device)):
            with contextlib.suppress(RuntimeError):
                return str(torch.device(value))
    elif kind in enums.BY_NAME:
        if type(value) is int and value in enums.names_by_number(kind):
            return enums.names_by_number(kind)[value]
    elif kind in _PYTHON_TYPES:
        # PyTorch does not check a default, so an int's may be written `0.0`.
        with contextlib.suppress(TypeError, ValueError, OverflowError):
            if _PYTHON_TYPES[kind](value) == value:
                return _PYTHON_TYPES[kind](value)
    elif kind == "NumberType" and not isinstance(value, str):
        return value
    raise Unsupported(f"the default of {name}, {value!r}, is not of its type")


def _type(schema_type: Any, types: dict[str, str]) -> str:
    kind = schema_type.kind()
    if kind == "OptionalType":
        return f"{_type(schema_type.getElementType(), types)} | none"
    if kind == "ListType":
        return f"list({_type(schema_type.getElementType(), types)})"
    if kind not in types:
        raise Unsupported(f"a definition cannot hold the type {schema_type}")
    return types[kind]


def _outputs(returns: list[Any]) -> list[Fields]:
    taken: set[str] = set()
    outputs = []
    for index, result in enumerate(returns):
        name = result.name or (f"output{index}" if len(returns) > 1 else "output")
        value = _tensors(result) or {
            "type": f"value({_type(result.real_type, _RESULT_TYPES)})"
        }
        outputs.append({"name": claim(name, taken), **value})
    return outputs
