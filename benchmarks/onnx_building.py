"""Building and exporting a chain of nodes, against spox and onnxscript."""

import gc
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnx_ir
import spox
import spox.opset.ai.onnx.v21 as spox_ops
from measuring import gen_ops_command, in_turns, report, run, timed
from onnxscript import GraphBuilder

from gen_ops.backends.onnx import Model

LENGTH = 2000


def with_gen_ops(ops: Any, reads_shapes: bool, length: int = LENGTH) -> onnx.ModelProto:
    with Model() as m:
        x = y = m.input("x", "float32", ["N", 3])
        for _ in range(length // 2):
            total = ops.add(y, x)
            assert not reads_shapes or total.shape == ("N", 3)
            y = ops.relu(total)
            assert not reads_shapes or y.shape == ("N", 3)
    return m.build({"y": y})


def with_new_shapes(ops: Any) -> onnx.ModelProto:
    """The worst case: no node is like an earlier one, so ONNX is asked about each."""
    with Model() as m:
        x = y = m.input("x", "float32", ["N", 1])
        for width in range(2, LENGTH + 2):
            y = ops.concat([y, x], axis=1)
            assert y.shape == ("N", width)
    return m.build({"y": y})


def with_spox() -> onnx.ModelProto:
    x = y = spox.argument(spox.Tensor(np.float32, ("N", 3)))
    for _ in range(LENGTH // 2):
        y = spox_ops.relu(spox_ops.add(y, x))
    return spox.build({"x": x}, {"y": y})


def with_onnxscript() -> onnx.ModelProto:
    x = y = onnx_ir.val("x", onnx_ir.DataType.FLOAT, ["N", 3])
    graph = onnx_ir.Graph([x], [], nodes=[], opset_imports={"": 21}, name="chain")
    op = GraphBuilder(graph).op
    for _ in range(LENGTH // 2):
        y = op.Relu(op.Add(y, x))
    graph.outputs.append(y)
    return onnx_ir.to_proto(onnx_ir.Model(graph, ir_version=10))


def timed_alone(function: Callable[[], object]) -> Callable[[], float]:
    """So that no side pays for collecting the graph that another has left."""

    def measure() -> float:
        gc.collect()
        return timed(function)()

    return measure


def main() -> None:
    sys.setrecursionlimit(100 * LENGTH)  # for spox
    with tempfile.TemporaryDirectory() as name:
        opdefs, output = Path(name, "opdefs"), Path(name, "standard")
        run(gen_ops_command("import", "onnx", "--opset", 21, "-o", opdefs))
        run(gen_ops_command("generate", opdefs, "-o", output, "--backend", "onnx"))
        sys.path.insert(0, name)
        ops = __import__("standard.ai_onnx").ai_onnx
    plain, reading = (partial(with_gen_ops, ops, reads) for reads in (False, True))
    sides = plain, reading, partial(with_new_shapes, ops), with_spox, with_onnxscript
    assert all(len(side().graph.node) >= LENGTH for side in sides)
    *ours, by_spox, by_onnxscript = in_turns(15, *map(timed_alone, sides))
    report("spox, against onnxscript", by_spox, by_onnxscript, "ms")
    labels = f"{LENGTH:,} nodes", "and every shape read", "and no two shapes alike"
    for label, mine, target in zip(labels, ours, ("0.2x", "0.4x", "")):
        report(
            f"{label}, against the faster",
            mine,
            min(by_spox, by_onnxscript),
            "ms",
            target,
        )
    for label, side in (("", plain), (", shapes read", reading)):
        for length in (LENGTH, 5 * LENGTH):
            pair = (timed_alone(partial(side, n)) for n in (10 * length, length))
            report(
                f"{10 * length:,} against {length:,}{label}",
                *in_turns(5, *pair),
                "ms",
                "12x",
            )


if __name__ == "__main__":
    main()
