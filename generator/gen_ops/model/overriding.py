"""The overrides that messages show, since an imported file must not be edited."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable

from .ops import Endpoint, Op


def override_text(op: Op, key: str, value: str) -> str:
    """A whole file of YAML, in one line. `value` is YAML already."""
    keys = {"name": op.name, "domain": op.domain, "overload": op.overload}
    picks = ", ".join(f"{name}: {as_yaml(text)}" for name, text in keys.items() if text)
    return f"overrides: [{{{picks}, {key}: {value}}}]"


def endpoints_override(op: Op, endpoints: Iterable[Endpoint]) -> str:
    items = []
    for endpoint in endpoints:
        flags = [f"{k}: true" for k in ("deprecated", "exact") if getattr(endpoint, k)]
        name = as_yaml(endpoint.name)
        items.append(f"{{name: {name}, {', '.join(flags)}}}" if flags else name)
    return override_text(op, "endpoints", f"[{', '.join(items)}]")


def skipping_hint(op: Op) -> str:
    """The end of a message about an op that an output cannot have, if it is imported."""
    if not op.is_imported:
        return ""
    return f"; to leave the op out, write: {override_text(op, 'visibility', 'skip')}"


def as_yaml(text: str) -> str:
    is_plain = re.fullmatch(r"[\w.]+", text) and text.lower() != "null"
    return text if is_plain else json.dumps(text, ensure_ascii=False)
