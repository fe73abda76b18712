"""Values as C++ source that gives exactly them."""

from __future__ import annotations

import math
import re
import struct
from collections.abc import Iterable
from typing import Any

from ...model import escape_invisible

_ESCAPES = {'"': r"\"", "\\": r"\\", "\n": r"\n", "\t": r"\t", "\r": r"\r", "?": r"\?"}
# A `?` after another could start a trigraph.
_SPECIAL = r'["\\\n\t\r]|(?<=\?)\?'
_FLOAT_DIGITS = 9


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
    return f"{value}u" if value >= 2**63 else str(value)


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
        return f"{'-' if value < 0 else ''}std::numeric_limits<{cpp_type}>::infinity()"
    return f"{_shortest_float32(value)!r}f" if cpp_type == "float" else repr(value)


def braced(items: Iterable[str]) -> str:
    return f"{{{', '.join(items)}}}"


def scalar(value: Any, cpp_type: str) -> str:
    if isinstance(value, complex):
        return braced(_real(part, "double") for part in (value.real, value.imag))
    if isinstance(value, float):
        return _real(value, cpp_type)
    if isinstance(value, bool):
        return str(value).lower()
    return _integer(value) if isinstance(value, int) else string(value, cpp_type)
