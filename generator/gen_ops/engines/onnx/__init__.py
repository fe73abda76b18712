"""ONNX, with onnxruntime's contrib ops."""

from collections.abc import Iterable, Mapping
from typing import Any

from ..engine import Engine, Importer, ImportRequest, Option
from ..importing import needing_extra


def _read(request: ImportRequest) -> Iterable[Mapping[str, Any]]:
    with needing_extra("onnx"):
        from .importer import import_modules

        return import_modules(request)


_OPTIONS = (
    Option(
        name="opset",
        type=int,
        metavar="N",
        help="the opset that models declare (default: the newest ops)",
    ),
    Option(
        name="domains",
        flag="--domain",
        many=True,
        metavar="D",
        help="a domain to import (default: ai.onnx)",
    ),
)

engine = Engine(
    backend="onnx",
    importer=Importer(
        read=_read,
        options=_OPTIONS,
        summary="import ONNX and onnxruntime ops",
        example="--domain ai.onnx --domain com.microsoft -o opdefs",
    ),
    copies_refs=True,
    own_types=("DTypeLike",),
    attr_annotations={"string": "{str} | {bytes}"},
)
