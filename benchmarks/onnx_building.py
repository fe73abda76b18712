"""Building and exporting a chain of nodes, against spox and onnxscript."""

import sys
import tempfile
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


def with_gen_ops(ops: Any, length: int = LENGTH) -> onnx.ModelProto:
    with Model() as m:
        x = y = m.input("x", "float32", ["N", 3])
        for _ in range(length // 2):
            y = ops.relu(ops.add(y, x))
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


def main() -> None:
    sys.setrecursionlimit(100 * LENGTH)  # for spox
    with tempfile.TemporaryDirectory() as name:
        opdefs, output = Path(name, "opdefs"), Path(name, "standard")
        run(gen_ops_command("import", "onnx", "--opset", 21, "-o", opdefs))
        run(gen_ops_command("generate", opdefs, "-o", output, "--backend", "onnx"))
        sys.path.insert(0, name)
        ours = partial(with_gen_ops, __import__("standard.ai_onnx").ai_onnx)
    sides = ours, with_spox, with_onnxscript
    assert all(len(side().graph.node) >= LENGTH for side in sides)
    mine, *peers = in_turns(15, *map(timed, sides))
    for label, peer in zip(("spox", "onnxscript"), peers):
        report(f"{LENGTH:,} nodes, against {label}", mine, peer, "ms", "0.33x")
    long, short = in_turns(3, *(timed(partial(ours, n)) for n in (100_000, 10_000)))
    report("100,000 nodes against 10,000", long, short, "s", "linear")


if __name__ == "__main__":
    main()
