"""Calls of a C++ kernel in each engine, against a hand-written binding of it.

Usage: ONNXRUNTIME_INCLUDE=HEADERS python kernel_calls.py [FOLDER TO BUILD IN]
"""

import ctypes
from collections.abc import Callable
from functools import partial
from typing import Any

import ml_dtypes
import numpy as np
from kernel_setup import (
    ENGINES,
    both_sides,
    build,
    new_process,
    onnx_session,
    work_folder,
)
from measuring import in_turns, report, timed

DTYPES = np.float16, ml_dtypes.bfloat16, np.float32, np.float64


def arrays(dtype: Any = np.float32) -> list[np.ndarray]:
    """`x`, `weight`, and a gradient for the result."""
    random = np.random.default_rng(0)
    return [random.normal(size=shape).astype(dtype) for shape in ((2, 8), 8, (2, 8))]


def check_alike(results: Callable[..., Any], sides: list[Any]) -> None:
    """`results` takes a side and `arrays`, and returns `y` and both gradients."""
    for dtype in DTYPES:
        ours, theirs = (results(side, *arrays(dtype)) for side in sides)
        for found, wanted in zip(ours, theirs, strict=True):
            np.testing.assert_array_equal(found, wanted, strict=True)


def compare(
    label: str, call: Callable[[Any], object], sides: list[Any], target: str = ""
) -> None:
    timers = [timed(partial(call, side), 300) for side in sides]
    report(label, *in_turns(201, *timers), unit="us", target=target)


def in_torch() -> None:
    import torch

    def results(ops: Any, *arrays: np.ndarray) -> list[Any]:
        # PyTorch and NumPy cannot exchange a bfloat16.
        dtype = getattr(torch, arrays[0].dtype.name)
        x, weight, dy = (torch.tensor(a.astype(float)).to(dtype) for a in arrays)
        y = ops.rms_norm(x.requires_grad_(), weight.requires_grad_())
        found = y, *torch.autograd.grad(y, (x, weight), dy)
        return [each.detach().view(torch.uint8).numpy() for each in found]

    def forward(ops: Any) -> Any:
        return ops.rms_norm(x, weight)

    def both_ways(ops: Any) -> Any:
        return torch.autograd.grad(ops.rms_norm(x, weight), (x, weight), dy)

    torch.set_num_threads(1)
    sides = both_sides("torch")
    check_alike(results, sides)
    x, weight, dy = map(torch.tensor, arrays())
    compare("PyTorch, no gradient", forward, sides, "0.7x")
    x.requires_grad = weight.requires_grad = True
    compare("PyTorch, requires_grad, forward", forward, sides, "1.1x")
    compare("PyTorch, forward and backward", both_ways, sides, "1.1x")


def in_jax() -> None:
    import jax

    def results(ops: Any, x: Any, weight: Any, dy: Any) -> list[Any]:
        y, backward = jax.vjp(ops.rms_norm, x, weight)
        return [np.asarray(each) for each in (y, *backward(dy))]

    def call(function: Any) -> Any:
        return function(x, weight).block_until_ready()

    sides = both_sides("jax")
    with jax.enable_x64(True):
        check_alike(results, sides)
    x, weight, _ = map(jax.numpy.asarray, arrays())
    functions = [ops.rms_norm for ops in sides]
    compare("JAX, jitted", call, [*map(jax.jit, functions)], "1.1x")
    compare("JAX, outside the caller's jit", call, functions)


def in_tensorflow() -> None:
    import tensorflow as tf

    def results(ops: Any, *arrays: np.ndarray) -> list[Any]:
        x, weight, dy = map(tf.constant, arrays)
        with tf.GradientTape() as tape:
            tape.watch([x, weight])
            y = ops.rms_norm(x, weight)
        return [each.numpy() for each in (y, *tape.gradient(y, [x, weight], dy))]

    sides = both_sides("tensorflow")
    check_alike(results, sides)
    x, weight, _ = map(tf.constant, arrays())
    compare("TensorFlow, eager", lambda ops: ops.rms_norm(x, weight), sides, "1.1x")


def in_onnxruntime() -> None:
    from onnx.helper import np_dtype_to_tensor_dtype
    from onnxruntime import OrtValue

    def run_for_bytes(side: Any, op: str, outputs: list[str], **inputs: Any) -> Any:
        # onnxruntime and NumPy cannot exchange a bfloat16.
        dtype = np_dtype_to_tensor_dtype(inputs["x"].dtype)
        values = {
            name: OrtValue.ortvalue_from_numpy_with_onnx_type(array, dtype)
            for name, array in inputs.items()
        }
        session = onnx_session(side, op, inputs, outputs)
        return [
            ctypes.string_at(value.data_ptr(), value.tensor_size_in_bytes())
            for value in session.run_with_ort_values(outputs, values)
        ]

    def results(side: Any, x: Any, weight: Any, dy: Any) -> list[Any]:
        run = partial(run_for_bytes, side)
        found = run("rms_norm", ["y"], x=x, weight=weight)
        return found + run("rms_norm_grad", ["dx", "dw"], dy=dy, x=x, weight=weight)

    sides = both_sides("onnxruntime")
    check_alike(results, sides)
    inputs = dict(zip(("x", "weight"), arrays()))
    sessions = [onnx_session(side, "rms_norm", inputs, ["y"]) for side in sides]
    compare("onnxruntime", lambda session: session.run(None, inputs), sessions, "1.1x")


def main() -> None:
    with work_folder() as folder:
        build(folder, *ENGINES)
        for benchmark in (in_torch, in_jax, in_tensorflow, in_onnxruntime):
            with new_process() as process:
                process.submit(benchmark).result()


if __name__ == "__main__":
    main()
