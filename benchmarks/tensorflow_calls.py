"""Calls and import time, against `tf.raw_ops` and TensorFlow's generated module."""

import compileall
import statistics
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import tensorflow as tf
from measuring import compile_packages, gen_ops_command, in_turns, report, run, timed
from tensorflow.python.client import pywrap_tf_session
from tensorflow.python.framework import _pywrap_python_op_gen

from gen_ops.runtime import use

_IMPORT = """
import gc, sys, time, tensorflow
gc.collect()  # or the collection that TensorFlow's own import has made due is timed
sys.path.insert(0, {folder!r})
start = time.perf_counter()
import {module}
print(time.perf_counter() - start)
"""

Calls = dict[str, tuple[Callable[[], object], Callable[[], object]]]


def calls(ops: Any) -> Calls:
    raw, x, image = tf.raw_ops, tf.ones([2, 2]), tf.ones([1, 2, 2, 1])
    axis, taps, steps = tf.constant(0), tf.ones([1, 1, 1, 1]), [1, 1, 1, 1]
    return {
        "AddV2": (lambda: ops.add_v2(x, x), lambda: raw.AddV2(x=x, y=x)),
        "MatMul": (lambda: ops.mat_mul(x, x), lambda: raw.MatMul(a=x, b=x)),
        "ConcatV2": (
            lambda: ops.concat_v2([x, x], axis),
            lambda: raw.ConcatV2(values=[x, x], axis=axis),
        ),
        "Conv2D": (
            lambda: ops.conv2d(image, taps, steps, "SAME"),
            lambda: raw.Conv2D(input=image, filter=taps, strides=steps, padding="SAME"),
        ),
    }


def calls_with_numbers(ops: Any) -> Calls:
    raw, x = tf.raw_ops, tf.ones([2, 2])
    return {
        "AddV2": (lambda: ops.add_v2(x, 1.0), lambda: raw.AddV2(x=x, y=1.0)),
        "Mul": (lambda: ops.mul(2, x), lambda: raw.Mul(x=2, y=x)),
        "ConcatV2": (
            lambda: ops.concat_v2([x, x], 0),
            lambda: raw.ConcatV2(values=[x, x], axis=0),
        ),
    }


def compare(mode: str, pairs: Calls, rounds: int, times: int, target: str) -> None:
    medians = []
    for name, pair in pairs.items():
        medians.append(in_turns(rounds, *(timed(side, times) for side in pair)))
        report(f"{mode} {name}", *medians[-1], unit="us")
    ours, peer = map(statistics.geometric_mean, zip(*medians))
    report(f"{mode}, geometric mean", ours, peer, "us", target)


def compare_imports(folder: Path) -> None:
    from gen_ops.backends.tensorflow.internals import OpList

    everything = pywrap_tf_session.TF_GetBuffer(pywrap_tf_session.TF_GetAllOpList())
    public = [op for op in OpList.FromString(everything).op if op.name[0] != "_"]
    source = _pywrap_python_op_gen.GetPythonWrappers(
        OpList(op=public).SerializeToString()
    )
    (folder / "peer.py").write_bytes(source)
    compile_packages()
    compileall.compile_dir(folder, quiet=2)

    def seconds(module: str) -> float:
        script = _IMPORT.format(folder=str(folder), module=module)
        return float(run([sys.executable, "-c", script]))

    sides = partial(seconds, "catalogue.ops"), partial(seconds, "peer")
    report(f"import {len(public):,} ops", *in_turns(7, *sides), "ms", "0.25x")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run(gen_ops_command("import", "tensorflow", "-o", folder / "opdefs"))
        output = "-o", folder / "catalogue", "--backend", "tensorflow", "--no-cache"
        run(gen_ops_command("generate", folder / "opdefs", *output))
        sys.path.insert(0, name)
        ops = __import__("catalogue.ops").ops
        compare("eager", calls(ops), 101, 300, "1.05x")
        compare("with a number", calls_with_numbers(ops), 101, 300, "1.2x")
        with tf.Graph().as_default():
            compare("graph", calls(ops), 41, 50, "0.45x")
        chained = "-o", folder / "chained", "--backend", "numpy", "--no-cache"
        run(gen_ops_command("generate", folder / "opdefs", *chained))
        ops = __import__("chained.ops").ops
        with use("tensorflow"):
            compare("chained eager", calls(ops), 41, 300, "")
            with tf.Graph().as_default():
                compare("chained graph", calls(ops), 21, 50, "")
        compare_imports(folder)


if __name__ == "__main__":
    main()
