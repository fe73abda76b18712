"""What ONNX defines: dtypes, messages, schemas and opsets. The importer uses these names."""

from .dtypes import DTYPES
from .protos import ATTR_TYPES, PLAIN_TYPES, array_of
from .registry import (
    DTYPE_ATTRS,
    OLDEST_OPSET,
    onnxruntime_schemas,
    type_parameter,
    written_types,
)

__all__ = [
    "ATTR_TYPES",
    "DTYPES",
    "DTYPE_ATTRS",
    "OLDEST_OPSET",
    "PLAIN_TYPES",
    "array_of",
    "onnxruntime_schemas",
    "type_parameter",
    "written_types",
]
