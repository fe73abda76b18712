"""The ops that the installed onnx and onnxruntime know."""

import contextlib
import functools
import importlib
from typing import Any

import onnx

from ....runtime import OpSpec
from ....runtime.toolkit import dtype_name

OLDEST_OPSET = 13
"""The lowest opset that is chosen by default, as runtimes lack many older kernels."""

DTYPE_ATTRS = ("to", "dtype", "output_dtype", "output_datatype")
"""Attrs that schemas declare as ints, and that hold the dtype of the op's output."""


def plain_domain(domain: str) -> str:
    return "" if domain == "ai.onnx" else domain


@functools.cache
def domain_of(spec: OpSpec) -> str:
    return plain_domain(spec.domain)


def key_of(spec: OpSpec) -> str:
    """`spec.key`, however the default domain is spelt."""
    return spec.name if spec.domain == "ai.onnx" else spec.key


@functools.cache
def standard_schema(
    name: str, domain: str, version: int | None
) -> onnx.defs.OpSchema | None:
    try:
        if version is None:
            return onnx.defs.get_schema(name, domain=domain)
        return onnx.defs.get_schema(name, version, domain)
    except onnx.defs.SchemaError:
        return None


@functools.cache
def meaning_of(name: str, domain: str, version: int | None) -> object:
    """Equal for two versions of an op that differ only in the dtypes that they take."""
    schema = standard_schema(name, domain, version)
    return schema and (
        schema.doc or schema.since_version,
        schema.deprecated,
        [(f.name, f.option, f.description) for f in (*schema.inputs, *schema.outputs)],
        {n: (a.description, a.default_value) for n, a in schema.attributes.items()},
    )


def onnxruntime_schemas() -> list[Any]:
    state = importlib.import_module("onnxruntime.capi.onnxruntime_pybind11_state")
    return list(state.get_all_operator_schema())


@functools.cache
def _onnxruntime_history() -> dict[tuple[str, str], list[Any]]:
    history: dict[tuple[str, str], list[Any]] = {}
    with contextlib.suppress(ModuleNotFoundError):
        for schema in sorted(onnxruntime_schemas(), key=lambda s: s.since_version):
            history.setdefault((schema.name, schema.domain), []).append(schema)
    return history


def standard_names() -> list[str]:
    return [schema.name for schema in onnx.defs.get_all_schemas() if not schema.domain]


def history_of(name: str, domain: str) -> list[Any]:
    """Every version of an op, oldest first: onnx's, or else onnxruntime's."""
    history: list[Any] = []
    version = None
    while schema := standard_schema(name, domain, version):
        history.insert(0, schema)
        version = schema.since_version - 1
    return history or _onnxruntime_history().get((name, domain), [])


def _field(formal: Any, in_onnx: str, in_onnxruntime: str) -> Any:
    return getattr(formal, in_onnx if hasattr(formal, in_onnx) else in_onnxruntime)


def type_parameter(formal: Any) -> tuple[str, bool]:
    """The type parameter of an input or output, and whether its items may mix dtypes."""
    is_variadic = formal.option.name == "Variadic"
    is_mixed = is_variadic and not _field(formal, "is_homogeneous", "isHomogeneous")
    return _field(formal, "type_str", "typeStr"), is_mixed


def written_types(schema: Any, formal: Any) -> list[str]:
    """The types that an input or output may have, as the schema spells them."""
    parameter, _ = type_parameter(formal)
    found = (c for c in schema.type_constraints if c.type_param_str == parameter)
    return next((list(c.allowed_type_strs) for c in found), [parameter])


def dtypes_of(schema: Any, formal: Any) -> tuple[str, ...]:
    return tuple(sorted(filter(None, map(dtype_name, written_types(schema, formal)))))


def is_standard(spec: OpSpec) -> bool:
    return standard_schema(spec.name, domain_of(spec), None) is not None


def is_contrib(spec: OpSpec) -> bool:
    """Whether onnxruntime knows the op, and onnx does not."""
    op = spec.name, domain_of(spec)
    return not is_standard(spec) and op in _onnxruntime_history()


@functools.cache
def is_known(spec: OpSpec) -> bool:
    op = spec.name, domain_of(spec)
    known = standard_schema(*op, spec.version) is not None
    return known or op in _onnxruntime_history()


def version_of(spec: OpSpec) -> int:
    if spec.version is not None:
        return spec.version
    schema = standard_schema(spec.name, domain_of(spec), None)
    least = 1 if domain_of(spec) else OLDEST_OPSET
    return max(schema.since_version, least) if schema else least


@functools.cache
def schema_of(spec: OpSpec) -> Any:
    """The op's schema in onnx, or else in onnxruntime, or else None."""
    op, version = (spec.name, domain_of(spec)), version_of(spec)
    if is_standard(spec):
        return standard_schema(*op, version)
    history = reversed(_onnxruntime_history().get(op, ()))
    return next((s for s in history if s.since_version <= version), None)


@functools.cache
def least_inputs(spec: OpSpec) -> int:
    """How many inputs a node must list. A Loop lists two, even if both are absent."""
    schema = schema_of(spec) if is_standard(spec) else None
    return schema.min_input if schema else 0


@functools.cache
def defaults_of(spec: OpSpec) -> dict[str, onnx.AttributeProto]:
    """The attributes that a node may leave out. A wrapper may have other defaults."""
    schema = schema_of(spec)
    if schema is None:
        return {}
    # ONNX infers such an op from its function's body, and does not fill in defaults.
    has_function = getattr(schema, "has_function", False)
    if has_function and not schema.has_type_and_shape_inference_function:
        return {}
    return {
        name: onnx.AttributeProto.FromString(attribute._default_value)
        for name, attribute in schema.attributes.items()
    }
