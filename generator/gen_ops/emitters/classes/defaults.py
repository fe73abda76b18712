"""The defaults of attrs, in TensorFlow's types."""

from __future__ import annotations

from typing import Any

from ...languages.cpp.literals import braced, scalar, string
from ...model import Attr, TensorValue
from ...runtime.specs.dtypes import FAMILY
from .types import DTYPES, TF

# The type in which a tensor's values are written, by its dtype or else its family.
_WRITTEN_AS = {
    "float32": "float",
    "int64": "int64_t",
    "uint32": "uint64_t",
    "uint64": "uint64_t",
    "bool": "bool",
    "complex": "std::complex<double>",
    "float": "double",
    "int": "int",
    "string": f"{TF}tstring",
}


def _shape(sizes: tuple[int | None, ...] | None) -> str:
    listed = braced(str(-1 if size is None else size) for size in sizes or ())
    if not sizes:  # bare braces would mean an unknown rank, not a scalar
        listed = "" if sizes is None else "absl::Span<const int64_t>()"
    return f"{TF}PartialTensorShape({listed})"


def _tensor(tensor: TensorValue) -> str:
    written_as = _WRITTEN_AS.get(tensor.dtype) or _WRITTEN_AS[FAMILY[tensor.dtype]]
    shape = braced(map(str, tensor.shape))
    values = braced(scalar(value, written_as) for value in tensor.values)
    dtype = TF + DTYPES[tensor.dtype]
    return f"gen_ops::MakeTensor<{dtype}, {written_as}>({shape}, {values})"


def item(attr: Attr, value: Any) -> str:
    """The attr's value, or one item of its list."""
    if attr.kind == "type":
        return TF + DTYPES[value]
    if attr.kind == "shape":
        return _shape(value)
    if attr.kind == "tensor":
        return _tensor(value)
    if attr.kind == "string":
        return string(value, f"{TF}tstring" if attr.is_list else "std::string")
    return scalar(value, "float")


def default(attr: Attr) -> str:
    if attr.is_list:
        return braced(item(attr, value) for value in attr.default)
    return item(attr, attr.default)
