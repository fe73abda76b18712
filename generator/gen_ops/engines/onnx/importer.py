"""Imports the op schemas of onnx and onnxruntime, one module per domain."""

from __future__ import annotations

import functools
import re
from typing import Any

import onnx

from ...backends.onnx.schema import OLDEST_OPSET, onnxruntime_schemas
from ...definitions.dump import Document, as_document
from ...diagnostics import failure, hint
from ...model import Op
from ..engine import ImportRequest
from ..importing import Unsupported, convert_all
from .op_schemas import convert

DEFAULT_DOMAIN = "ai.onnx"
CONTRIB_DOMAIN = "com.microsoft"


def import_modules(request: ImportRequest) -> list[Document]:
    domains, opset = request.options["domains"], request.options["opset"]
    wanted = list(dict.fromkeys(domain or DEFAULT_DOMAIN for domain in domains or [""]))
    modules = []
    for domain in wanted:
        history = _history(domain)
        version = _version(domain, history, opset, DEFAULT_DOMAIN in wanted)
        current = {
            s.name: s for s in history if version is None or s.since_version <= version
        }
        if domain == DEFAULT_DOMAIN and CONTRIB_DOMAIN in wanted:
            current |= _added_by_onnxruntime({schema.name for schema in history})
        converter = functools.partial(_convert, version=version)
        ops = convert_all(current.values(), converter, request)
        title = f"The ops of `{domain}`" + (f", opset {version}." if version else ".")
        modules.append(as_document(re.sub(r"\W", "_", domain), ops, title))
    return modules


def _convert(schema: Any, version: int | None) -> Op:
    # Unpinned, a model declares the lowest opset it can: runtimes lag behind the newest.
    lowest = max(schema.since_version, 1 if schema.domain else OLDEST_OPSET)
    try:
        return convert(schema, version or lowest)
    except Unsupported:
        raise
    except Exception as error:  # noqa: BLE001 - one schema must not cost the others
        raise Unsupported(f"its schema cannot be read: {error!r}") from None


def _history(domain: str) -> list[Any]:
    """Every version of every op of a domain, oldest first."""
    known = {DEFAULT_DOMAIN}
    for source in (onnx.defs.get_all_schemas_with_history, onnxruntime_schemas):
        schemas = source()
        found = [
            schema for schema in schemas if (schema.domain or DEFAULT_DOMAIN) == domain
        ]
        if found:
            return sorted(found, key=lambda schema: schema.since_version)
        known.update(schema.domain for schema in schemas if schema.domain)
    raise failure(
        f"neither onnx nor onnxruntime has a domain {domain!r}{hint(domain, sorted(known))}"
    )


def _added_by_onnxruntime(standard: set[str]) -> dict[str, Any]:
    """onnxruntime's own ops in the default domain, without the deprecated ones."""
    schemas = sorted(onnxruntime_schemas(), key=lambda schema: schema.since_version)
    newest = {s.name: s for s in schemas if not s.domain and s.name not in standard}
    return {name: schema for name, schema in newest.items() if not schema.deprecated}


def _version(
    domain: str, history: list[Any], opset: int | None, with_default: bool
) -> int | None:
    """`opset` is the default domain's, unless it can only be meant for `domain`."""
    if opset is None:
        return None
    newest = onnx.defs.onnx_opset_version()
    if not 1 <= opset <= newest:
        raise failure(
            f"--opset must be from 1 to {newest} with onnx {onnx.__version__}"
        )
    own_newest: int = history[-1].since_version
    if domain == DEFAULT_DOMAIN or (not with_default and opset <= own_newest):
        return opset
    if domain == "ai.onnx.ml":  # the version that was released with that opset
        return max(
            (row[3] for row in onnx.helper.VERSION_TABLE if row[2] <= opset), default=1
        )
    return min(own_newest, opset)
