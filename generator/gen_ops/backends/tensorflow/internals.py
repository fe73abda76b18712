"""Every private TensorFlow API that gen-ops uses, and why no public one will do."""

# mypy: disable-error-code="import-untyped, import-not-found"

from __future__ import annotations

import collections
import inspect
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

from tensorflow.core.framework import (
    api_def_pb2,
    op_def_pb2,
    tensor_pb2,
    tensor_shape_pb2,
)
from tensorflow.python import pywrap_tfe
from tensorflow.python.autograph.core import config, config_lib
from tensorflow.python.client import pywrap_tf_session
from tensorflow.python.eager import context, core, execute
from tensorflow.python.framework import (
    op_callbacks,
    op_def_registry,
    ops,
    tensor_conversion_registry,
)
from tensorflow.python.ops import resource_variable_ops
from tensorflow.python.util import dispatch

# The messages that op definitions and attrs come in are not exported.
OpList: Any = op_def_pb2.OpList
ApiDefs: Any = api_def_pb2.ApiDefs
TensorProto: TypeAlias = tensor_pb2.TensorProto
TensorShapeProto: TypeAlias = tensor_shape_pb2.TensorShapeProto

# The public way to run an op by name is `tf.raw_ops`, which lacks custom ops.
registered_op: Callable[[str], Any] = op_def_registry.get
run_fast: Callable[..., Any] = pywrap_tfe.TFE_Py_FastPathExecute
FastPathDeclined: type[Exception] = core._FallbackException
KernelFailed: type[Exception] = core._NotOkStatusException
raise_public_error: Callable[[Exception, str | None], None] = (
    ops.raise_from_not_ok_status
)

# `tensor.dtype`, `tf.constant` and `tf.executing_eagerly` are each too slow for a call
# that has two microseconds to spare.
EagerTensor: Any = ops.EagerTensor
dtype_number: Callable[[Any], int] = ops.EagerTensor._datatype_enum
no_tape: Callable[[], bool] = pywrap_tfe.TFE_Py_TapeSetIsEmpty
SymbolicTensor: Any = ops.SymbolicTensor
dtype_key = operator.attrgetter("_dtype._type_enum")

# `GradientTape.watch` needs the tape, and does not tell a `tf.function` of the variable.
watch_variable: Callable[[Any], None] = resource_variable_ops.variable_accessed

# Only TensorFlow's own functions are meant to offer dispatch.
fallback_dispatch: Callable[..., Any] = dispatch.dispatch
NOT_DISPATCHED: object = dispatch.OpDispatcher.NOT_SUPPORTED


def add_dispatchers(
    api: Any, signature: inspect.Signature
) -> tuple[Callable[..., Any], Mapping[Any, Any]]:
    """What picks a handler by the types of a call's arguments, and the handlers so far.

    `add_dispatch_support` would mistake the defaults of keyword-only parameters.
    """
    dispatch.add_fallback_dispatch_list(api)
    parameters = signature.parameters.values()
    # A missing argument is left for the wrapper or handler to refuse.
    defaults = tuple(None if p.default is p.empty else p.default for p in parameters)
    dispatcher = dispatch._api_dispatcher.PythonAPIDispatcher(
        api.__name__, list(signature.parameters), defaults
    )
    handlers: Mapping[Any, Any] = collections.defaultdict(list)
    if not any(p.kind is p.VAR_POSITIONAL for p in parameters):  # which it cannot match
        setattr(api, dispatch.TYPE_BASED_DISPATCH_ATTR, dispatcher)
        dispatch._TYPE_BASED_DISPATCH_SIGNATURES[api] = handlers
    return dispatcher.Dispatch, handlers


def eager_context() -> Any:
    """None while a graph is being built."""
    current = context._context or context.context()
    return current if current._thread_local_data.is_eager else None


def constant(number: complex, current: Any, dtype: int) -> Any:
    if not current._initialized:
        current.ensure_initialized()
    return EagerTensor(number, current._thread_local_data.device_name, dtype)


def run_eagerly(
    op: str, count: int, inputs: list[Any], attrs: tuple[Any, ...], name: str | None
) -> list[Any]:
    """`attrs` alternates names and values; gradient functions read them all from there."""
    outputs = execute.execute(
        op.encode(), count, inputs, attrs, context.context(), name
    )
    if outputs and execute.must_record_gradient():
        execute.record_gradient(op, inputs, attrs, outputs)
    return list(outputs or ())


def conversions_for(kind: type) -> set[object]:
    """The functions that may make a tensor of this type. Only registering one is public."""
    return {function for _, function in tensor_conversion_registry.get(kind)}


def graph_of(inputs: Sequence[Any]) -> Any:
    return ops._get_graph_from_inputs(inputs)


def reference_to(variable: Any) -> Any:
    """The mutable tensor of a TensorFlow 1 variable."""
    return ops.convert_to_tensor(variable, as_ref=True)


def add_to_graph(
    graph: Any,
    op_def: Any,
    inputs: list[Any],
    types: list[Any] | None,
    attrs: Mapping[str, Any],
    name: str | None,
) -> tuple[Any, list[Any]]:
    """`Graph.create_op` would skip a `tf.function`'s capturing, and any gradient tape."""
    name = name or op_def.name.lstrip("_")
    op = graph._create_op_internal(
        op_def.name, inputs, name=name, input_types=types, attrs=attrs, op_def=op_def
    )
    outputs = op.outputs
    watched, taped = (
        op_callbacks.should_invoke_op_callbacks(),
        execute.must_record_gradient(),
    )
    if watched or taped:
        flat = tuple(x for a in op_def.attr for x in (a.name, op.get_attr(a.name)))
        if watched:
            arguments = (
                op_def.name,
                tuple(op.inputs),
                flat,
                tuple(outputs),
                op.name,
                graph,
            )
            outputs = op_callbacks.invoke_op_callbacks(*arguments) or outputs
        if taped and outputs:
            execute.record_gradient(op_def.name, op.inputs, flat, outputs)
    return op, list(outputs)


def exempt_from_autograph(is_exempt: Callable[[Any], bool]) -> None:
    """The public `do_not_convert` would have to wrap each function, and slow it."""

    class Rule:
        def get_action(self, module: Any) -> Any:
            action = config_lib.Action
            return action.DO_NOT_CONVERT if is_exempt(module) else action.NONE

    config.CONVERSION_RULES = (Rule(), *config.CONVERSION_RULES)


def all_ops() -> bytes:
    """The registry, as a serialized OpList."""
    return bytes(pywrap_tf_session.TF_GetBuffer(pywrap_tf_session.TF_GetAllOpList()))


def ops_of_library(path: str) -> bytes:
    """`tf.load_op_library` would compile wrappers, and fail on an attr named `lambda`."""
    return bytes(pywrap_tf_session.TF_GetOpList(pywrap_tf_session.TF_LoadLibrary(path)))
