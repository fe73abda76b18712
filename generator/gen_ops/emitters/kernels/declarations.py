"""The texts by which PyTorch and TensorFlow declare an op.

Stored models hold these names, so they must not change from one release to the next.
"""

from __future__ import annotations

import math
import re
import struct
from typing import Any, NamedTuple

from ...model import Arg, Attr, plain_items
from ...model.names import claim
from .kernels import Kernel, torch_word
from .types import ATTR_TYPES, DTYPES, is_type

_FLOAT32_MAX = 2.0**128 - 2.0**104


class TensorFlowOp(NamedTuple):
    inputs: list[str]
    outputs: list[str]
    attrs: list[str]
    counts: list[str]
    """For each optional input, the attr that counts its tensors."""


def _word(name: str) -> str:
    word = re.sub(r"[^A-Za-z0-9_]", "_", name)
    return word if word[0].isalpha() else f"arg{word}"


def torch_schema(kernel: Kernel) -> str:
    # PyTorch's compilers hand arguments by keyword to functions with these parameters.
    op, taken = kernel.op, {"self"}
    if any(arg.ref for arg in op.inputs):
        taken |= {"ctx", "mode"}

    def name(member: Arg | Attr) -> str:
        return claim(torch_word(_word(member.name)), taken)

    def tensor(index: int, arg: Arg) -> str:
        mark = f"(a{index}!)" if arg.ref else "?" if op.takes_none(arg) else ""
        return f"Tensor{mark} {name(arg)}"

    inputs = [tensor(index, arg) for index, arg in enumerate(op.inputs)]
    attrs = [f"{ATTR_TYPES[attr.type].torch} {name(attr)}" for attr in kernel.attrs]
    # Only the last arguments of a schema may have defaults.
    for index, attr in reversed(list(enumerate(kernel.attrs))):
        default = _torch_default(attr, kernel.defaults.get(attr.name))
        if default is None:
            break
        attrs[index] += f"={default}"
    results = ", ".join(["Tensor"] * len(op.outputs))
    results = results if len(op.outputs) == 1 else f"({results})"
    return f"{kernel.torch_name}({', '.join(inputs + attrs)}) -> {results}"


def _torch_default(attr: Attr, value: Any) -> str | None:
    """None for a value that a schema cannot hold, and for 0.0, which it takes -0.0 for."""
    if value is None or is_type(attr):
        return None
    for item in plain_items(value):
        if isinstance(item, float) and not 1e-300 < abs(item) < math.inf:
            return None
        if isinstance(item, str) and not re.fullmatch(r"[\w .,-]*", item, re.ASCII):
            return None
    return repr([*value] if isinstance(value, tuple) else value)


def tensorflow_op(kernel: Kernel) -> TensorFlowOp:
    op = kernel.op
    # The package passes inputs by keyword, to a function that has these parameters.
    taken = {"name", "name_", "op_type_name", *(attr.name for attr in op.attrs)}

    def tensor(name: str, arg: Arg, count: str = "") -> str:
        dtype = kernel.dtype_of(arg)
        dtype = DTYPES[dtype].tensorflow if kernel.is_fixed(arg) else dtype
        return f"{claim(_word(name).lower(), taken)}: {count and f'{count} * '}{dtype}"

    # These are named by position, since renaming an input must not break a stored model.
    refs = [(index, arg) for index, arg in enumerate(op.inputs) if arg.ref]
    counts = {
        index: claim(f"count_{index}", taken)
        for index, arg in enumerate(op.inputs)
        if op.takes_none(arg)
    }
    outputs = [tensor(f"new_value_{index}", arg) for index, arg in refs]
    outputs += [tensor(arg.name, arg) for arg in op.outputs]
    inputs = [tensor(a.name, a, counts.get(i, "")) for i, a in enumerate(op.inputs)]
    attrs = [_tensorflow_attr(kernel, attr) for attr in op.attrs]
    attrs += [f"{count}: int >= 0 = 0" for count in counts.values()]
    return TensorFlowOp(inputs, outputs, attrs, list(counts.values()))


def _tensorflow_attr(kernel: Kernel, attr: Attr) -> str:
    op, default = kernel.op, kernel.defaults.get(attr.name)
    if not is_type(attr):
        text = f"{attr.name}: {attr.type}"
        return text if default is None else f"{text} = {_proto_text(default)}"
    dtypes = [DTYPES[name].tensorflow for name in kernel.types[attr.name]]
    text = f"{attr.name}: {{{', '.join(dtypes)}}}"
    givers = [arg for arg in op.inputs if op.type_attr(arg) is attr]
    # TensorFlow infers it from the first of these, and fails on an empty list.
    if default is not None or (givers and op.takes_none(givers[0])):
        text += f" = DT_{dtypes[0].upper()}"
    return text


def _proto_text(value: Any) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_proto_text, value))}]"
    if isinstance(value, str):
        data = value.encode(errors="surrogatepass")
        return '"' + "".join(f"\\{byte:03o}" for byte in data) + '"'
    if isinstance(value, float) and math.isfinite(value):
        if abs(value) > _FLOAT32_MAX:
            return repr(math.copysign(math.inf, value))
        return repr(struct.unpack("f", struct.pack("f", value))[0])
    return repr(value).lower()
