"""A large call on two threads against one, in each engine that lends kernels threads.

Usage: ONNXRUNTIME_INCLUDE=HEADERS python kernel_threads.py [FOLDER TO BUILD IN]
"""

import functools
import os
from collections.abc import Callable
from concurrent.futures import Executor
from typing import Any

import numpy as np
from kernel_setup import both_sides, build, new_process, onnx_session, work_folder
from measuring import in_turns, report, timed

SHAPE = 4096, 1024
OURS, PEER = 0, 1


@functools.cache
def large_call(engine: str, side: int, threads: int) -> Callable[[], Any]:
    random = np.random.default_rng(0)
    arrays = [random.random(shape, np.float32) for shape in (SHAPE, SHAPE[-1])]
    # JAX sizes its pool by this, once for each process.
    os.environ["PJRT_NPROC"] = str(threads)
    ops = both_sides(engine)[side]
    if engine == "torch":
        import torch

        torch.set_num_threads(threads)
        return functools.partial(ops.rms_norm, *map(torch.tensor, arrays))
    if engine == "jax":
        import jax

        jitted, (x, weight) = jax.jit(ops.rms_norm), jax.device_put(arrays)
        return lambda: jitted(x, weight).block_until_ready()
    inputs = dict(zip(("x", "weight"), arrays))
    session = onnx_session(ops, "rms_norm", inputs, ["y"], threads)
    return lambda: session.run(None, inputs)[0]


def result(*case: Any) -> np.ndarray:
    return np.asarray(large_call(*case)())


def seconds(*case: Any) -> float:
    return timed(large_call(*case), 20)()


def ask(process: Executor, function: Callable[..., Any], *case: Any) -> Any:
    return process.submit(function, *case).result()


def compare(label: str, engine: str, side: int, target: str = "") -> None:
    """The ratio is of one thread's time to that of two, so larger is better."""
    with new_process() as one, new_process() as two:
        cases = (one, 1), (two, 2)
        wanted = ask(one, result, engine, PEER, 1)
        for process, threads in cases:
            found = ask(process, result, engine, side, threads)
            np.testing.assert_array_equal(found, wanted)
        timers = [
            functools.partial(ask, process, seconds, engine, side, threads)
            for process, threads in cases
        ]
        report(f"{label}, 1 vs 2 threads", *in_turns(21, *timers), "ms", target)


def main() -> None:
    with work_folder() as folder:
        build(folder, "torch", "jax", "onnxruntime")
        compare("PyTorch", "torch", OURS, "1.5x or more")
        compare("  by hand", "torch", PEER)
        compare("onnxruntime", "onnxruntime", OURS, "1.5x or more")
        compare("  by hand", "onnxruntime", PEER)
        compare("JAX", "jax", OURS, "1.5x or more")


if __name__ == "__main__":
    main()
