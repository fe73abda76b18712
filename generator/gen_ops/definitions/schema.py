"""The format as a JSON Schema, for editors."""

from __future__ import annotations

from typing import Any

from .format import DOCUMENT, EXTRA_PREFIX, NULL_IS_A_VALUE
from .forms import Many, Record, Scalar


def json_schema() -> dict[str, Any]:
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "gen-ops definitions",
        **_nullable(_schema(DOCUMENT)),
    }


def _nullable(schema: dict[str, Any]) -> dict[str, Any]:
    """A key left empty counts as absent."""
    if "anyOf" in schema:
        return {"anyOf": [*schema["anyOf"], {"type": "null"}]}
    types = schema["type"]
    return {**schema, "type": [*([types] if isinstance(types, str) else types), "null"]}


def _schema(form: Scalar | Many | Record) -> dict[str, Any]:
    if isinstance(form, Scalar):
        return dict(form.schema)
    if isinstance(form, Many):
        return {"type": "array", "items": _schema(form.item)}
    properties = {}
    for name, key in form.keys.items():
        schema = _schema(key.form)
        if name not in form.required and name not in NULL_IS_A_VALUE:
            schema = _nullable(schema)
        properties[name] = {"description": key.doc, **schema}
    mapping = {
        "type": "object",
        "properties": properties,
        "required": list(form.required),
        "patternProperties": {f"^{EXTRA_PREFIX}": {"description": "Your own data."}},
        "additionalProperties": False,
    }
    return {"anyOf": [properties["name"], mapping]} if form.shorthand else mapping
