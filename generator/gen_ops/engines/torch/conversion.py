"""Turns a schema into an op, as plain data."""

from __future__ import annotations

import contextlib
from typing import Any

from ...model.names import claim
from ...model.sections import split_docstring
from ..importing import Unsupported
from .schema import Argument, Default, Entry, Type
from .schema.names import DEVICE, ENUMS, TAKES_NUMBERS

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
    **dict.fromkeys((*ENUMS, "QSchemeType"), "int"),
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


def convert(entry: Entry) -> Fields:
    schema = entry.schema
    if schema.is_open:
        raise Unsupported("its schema does not list its arguments and results")
    if any(argument.default is Default.UNREADABLE for argument in schema.arguments):
        raise Unsupported("one of its defaults is not UTF-8 text")
    takes_numbers = schema.namespace == "prims" or (
        schema.namespace == "aten" and bool(TAKES_NUMBERS.fullmatch(schema.name))
    )
    inputs, attrs, order = [], [], []
    # PyTorch lets a required list follow a default. Python does not, so that default goes.
    required = [
        at
        for at, argument in enumerate(schema.arguments)
        if not argument.has_default and not argument.is_keyword_only
    ]
    taken: set[str] = set()
    for at, argument in enumerate(schema.arguments):
        word = claim(argument.name, taken)  # PyTorch lets a schema repeat a name
        if tensors := _tensors(argument):
            inputs.append({"name": word, **_input(argument, tensors, takes_numbers)})
        else:
            attrs.append({"name": word, **_attr(argument)})
            if at < max(required, default=0):
                attrs[-1].pop("default", None)
        order += (
            ["*", word] if argument.is_keyword_only and "*" not in order else [word]
        )
    outputs = _outputs(schema.results)
    fields = {
        "name": schema.name,
        "domain": schema.namespace,
        "overload": schema.overload,
        **_docs(entry),
        "order": f"({', '.join(order)})",
        "stateful": entry.is_random,
        "inputs": inputs,
        "outputs": outputs,
        "attrs": attrs,
    }
    op = {key: value for key, value in fields.items() if value}
    if any(output.get("variadic") for output in outputs):
        op["output_count"] = False
    return op


def _docs(entry: Entry) -> Fields:
    """The first paragraph is the summary, unless a section such as `Args:` starts sooner."""
    summary, description = split_docstring(entry.docstring)
    return {
        "summary": summary,
        "description": description or entry.comment,
    }


def _tensors(argument: Argument) -> Fields | None:
    """The keys of a tensor or a list of tensors; None for any other type."""
    inner, is_optional = argument.type.unwrapped("OptionalType")
    inner, is_list = inner.unwrapped("ListType")
    inner, has_gaps = inner.unwrapped("OptionalType")
    if inner.kind != "TensorType":
        return None
    # A default can only be None. Without one, a list has no other way to say it takes None.
    is_absent = argument.has_default or (is_optional and is_list)
    is_nullable = has_gaps or (is_optional and not is_absent)
    flags = {"variadic": is_list, "optional": is_absent}
    return {
        "type": "any | none" if is_nullable else "any",
        **{key: True for key, is_set in flags.items() if is_set},
    }


def _input(argument: Argument, fields: Fields, takes_numbers: bool) -> Fields:
    if argument.has_default and argument.default is not None:
        raise Unsupported(f"the default of {argument.name} is no tensor")
    if argument.is_written:
        return {**fields, "ref": True}
    if takes_numbers and argument.type.kind == "TensorType":
        return {**fields, "scalars": ["bool", "int", "float", "complex"]}
    return fields


def _attr(argument: Argument) -> Fields:
    inner, is_optional = argument.type.unwrapped("OptionalType")
    text = _type(inner, _TYPES)
    item, is_list = inner.unwrapped("ListType")
    if (
        is_list
        and argument.size
        and item.kind in ("IntType", "SymIntType", "FloatType")
    ):
        text = f"{'float' if item.kind == 'FloatType' else 'int'} | {text}"
    if argument.has_default and argument.default is None:
        # `bool flag=None` may be left out, but a None that is passed becomes False.
        omission = {} if is_optional else {"omit_none": True}
        return {"type": text, "optional": True, **omission}
    fields: Fields = {"type": f"{text} | none" if is_optional else text}
    if argument.has_default:
        value = argument.default
        if is_list != isinstance(value, tuple):
            raise Unsupported(f"the default of {argument.name} is not of its type")
        # A plain `Device` has had its default checked, perhaps against a plug-in's devices.
        is_checked = argument.type.kind == "DeviceObjType"
        fields["default"] = (
            value if is_checked else _default(argument.name, value, item.kind)
        )
    return fields


def _default(name: str, value: Any, kind: str) -> Any:
    if isinstance(value, tuple):
        return [_default(name, item, kind) for item in value]
    if kind == "DeviceObjType":
        if isinstance(value, str) and DEVICE.fullmatch(value):
            return value
    elif kind in ENUMS:
        if type(value) is int and value in ENUMS[kind]:
            return ENUMS[kind][value]
    elif kind in _PYTHON_TYPES:
        # PyTorch does not check a default, so an int's may be written `0.0`.
        with contextlib.suppress(TypeError, ValueError, OverflowError):
            if _PYTHON_TYPES[kind](value) == value:
                return _PYTHON_TYPES[kind](value)
    elif kind == "NumberType" and not isinstance(value, str):
        return value
    raise Unsupported(f"the default of {name}, {value!r}, is not of its type")


def _type(schema_type: Type, types: dict[str, str]) -> str:
    kind = schema_type.kind
    if kind == "OptionalType":
        return f"{_type(schema_type.parts[0], types)} | none"
    if kind == "ListType":
        return f"list({_type(schema_type.parts[0], types)})"
    if kind not in types:
        raise Unsupported(f"a definition cannot hold the type {schema_type}")
    return types[kind]


def _outputs(returns: tuple[Argument, ...]) -> list[Fields]:
    if [result.type.kind for result in returns] == ["NoneType"]:
        return []  # `-> None` is another way to write `-> ()`
    taken: set[str] = set()
    outputs = []
    for index, result in enumerate(returns):
        name = result.name or (f"output{index}" if len(returns) > 1 else "output")
        value = _tensors(result) or {
            "type": f"value({_type(result.type, _RESULT_TYPES)})"
        }
        outputs.append({"name": claim(name, taken), **value})
    return outputs
