"""Values as C++ source that gives exactly them."""

from __future__ import annotations

import math
import re
import struct
from collections.abc import Iterable
from typing import Any

from ...model import Attr, TensorValue, escape_invisible
from ...runtime.specs.dtypes import FAMILY
from .types import DTYPES, TF

_ESCAPES = {'"': r"\"", "\\": r"\\", "\n": r"\n", "\t": r"\t", "\r": r"\r", "?": r"\?"}
# A `?` after another could start a trigraph.
_SPECIAL = r'["\\\n\t\r]|(?<=\?)\?'
_FLOAT_DIGITS = 9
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


def _escaped(text: str, pattern: str) -> str:
    # An octal escape ends after three digits; a hex one would swallow what follows.
    return re.sub(pattern, lambda m: _ESCAPES.get(m[0], f"\\{ord(m[0]):03o}"), text)


def string(value: str | bytes, holder: str = "std::string") -> str:
    """Text is UTF-8. With a NUL in it, it is a `holder` that is told its length."""
    data = value.encode(errors="surrogatepass") if isinstance(value, str) else value
    quoted = '"' + _escaped(data.decode("latin-1"), f"{_SPECIAL}|[^ -~]") + '"'
    return f"{holder}({quoted}, {len(data)})" if 0 in data else quoted


def message(text: str) -> str:
    """For an attribute, whose string may have no numeric escape."""
    return '"' + _escaped(escape_invisible(" ".join(text.split())), _SPECIAL) + '"'


def _integer(value: int) -> str:
    if value == -(2**63):  # whose digits alone are too large
        return "std::numeric_limits<int64_t>::min()"
    return f"{value}{'u' * (value >= 2**63)}"


def _as_float32(value: float) -> bytes | None:
    try:
        return struct.pack("<f", value)
    except OverflowError:
        return None


def _shortest_float32(value: float) -> float:
    wanted = struct.pack("<f", value)
    (exact,) = struct.unpack("<f", wanted)
    for digits in range(1, _FLOAT_DIGITS):
        short = float(f"{exact:.{digits}g}")
        # The compiler rounds the digits once and Python twice, which differs at a tie.
        around = math.nextafter(short, -math.inf), math.nextafter(short, math.inf)
        if all(_as_float32(number) == wanted for number in around):
            return short
    return float(f"{exact:.{_FLOAT_DIGITS}g}")


def _real(value: float, cpp_type: str) -> str:
    if math.isnan(value):
        return f"std::numeric_limits<{cpp_type}>::quiet_NaN()"
    if math.isinf(value):
        return f"{'-' * (value < 0)}std::numeric_limits<{cpp_type}>::infinity()"
    return f"{_shortest_float32(value)!r}f" if cpp_type == "float" else repr(value)


def _braced(items: Iterable[str]) -> str:
    return f"{{{', '.join(items)}}}"


def _shape(sizes: tuple[int | None, ...] | None) -> str:
    listed = _braced(str(-1 if size is None else size) for size in sizes or ())
    if not sizes:  # bare braces would mean an unknown rank, not a scalar
        listed = "" if sizes is None else "absl::Span<const int64_t>()"
    return f"{TF}PartialTensorShape({listed})"


def _element(value: Any, cpp_type: str) -> str:
    if isinstance(value, complex):
        return _braced(_real(part, "double") for part in (value.real, value.imag))
    if isinstance(value, float):
        return _real(value, cpp_type)
    if isinstance(value, bool):
        return str(value).lower()
    return _integer(value) if isinstance(value, int) else string(value, cpp_type)


def _tensor(tensor: TensorValue) -> str:
    written_as = _WRITTEN_AS.get(tensor.dtype) or _WRITTEN_AS[FAMILY[tensor.dtype]]
    shape = _braced(map(str, tensor.shape))
    values = _braced(_element(value, written_as) for value in tensor.values)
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
    return _element(value, "float")


def default(attr: Attr) -> str:
    if attr.is_list:
        return _braced(item(attr, value) for value in attr.default)
    return item(attr, attr.default)
