"""Every private name of TensorFlow that the package uses, and why no public one will do."""

# mypy: disable-error-code="import-untyped, import-not-found"

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import tensorflow as tf
from tensorflow.python import _pywrap_tfe
from tensorflow.python.eager import context, core, execute
from tensorflow.python.framework import op_def_library, op_def_registry, ops

from .library import require_version

require_version("TensorFlow", tf.__version__, "2.19")

LIBRARY: str = _pywrap_tfe.__file__
"""A loaded file that links to TensorFlow's C functions."""

# The public way to run an op by name is `tf.raw_ops`, which lacks custom ops.
# `tf.load_op_library` finds none in a library that another engine loaded first.
registered_op: Callable[[str], Any] = op_def_registry.get
run_fast: Callable[..., Any] = _pywrap_tfe.TFE_Py_FastPathExecute
FAILURES: tuple[type[Exception], ...] = (
    core._FallbackException,
    core._NotOkStatusException,
)
"""What `run_fast` raises: that an input must first be converted, or that the op failed."""


def raise_unless_declined(error: Exception) -> None:
    if isinstance(error, core._NotOkStatusException):
        ops.raise_from_not_ok_status(error, None)


def unconverted(function: Callable[..., Any]) -> Callable[..., Any]:
    """Keeps AutoGraph from rewriting it. `do_not_convert` would wrap it, and slow it."""
    vars(function)["autograph_info__"] = None
    return function


@unconverted
def eager_context() -> Any:
    """None while a graph is being built."""
    current = context._context or context.context()
    return current if current._thread_local_data.is_eager else None


def add_node(name: str, inputs: Sequence[Any], attrs: Mapping[str, Any]) -> list[Any]:
    """`Graph.create_op` would skip a `tf.function`'s capturing, and any gradient tape."""
    definition = registered_op(name)
    named = {**{a.name: x for a, x in zip(definition.input_arg, inputs)}, **attrs}
    # The helper has parameters of its own, and finds a name with `_` after it too.
    keywords = {
        f"{k}_" if k in ("name", "op_type_name") else k: v for k, v in named.items()
    }
    _, _, node, outputs = op_def_library._apply_op_helper(name, **keywords)
    if execute.must_record_gradient():
        flat = [x for a in definition.attr for x in (a.name, node.get_attr(a.name))]
        execute.record_gradient(name, node.inputs, tuple(flat), list(outputs))
    return list(outputs)
