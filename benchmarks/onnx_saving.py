"""The memory that saving 2.3 GiB of memory-mapped weights takes, against onnx-ir.

It needs Linux, and 5 GB in the temporary folder. Each side runs in a process of its own.
The figure is the peak of that process's own memory (RssAnon), imports included; the
pages of a mapped file belong to the system's cache.
"""

import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

WIDTH, LAYERS = 4096, 37


def mapped(folder: Path) -> Any:
    return np.memmap(folder / "weights", "float32", "r", shape=(LAYERS, WIDTH, WIDTH))


def with_gen_ops(folder: Path, is_transposed: bool) -> None:
    from gen_ops.backends.onnx import Model

    with Model() as m:
        y = m.input("x", "float32", ["N", WIDTH])
        for at, weight in enumerate(mapped(folder)):
            y = y @ m.initializer(f"w{at}", weight.T if is_transposed else weight)
    m.save(folder / "model.onnx", {"y": y})


def with_onnx_ir(folder: Path, is_transposed: bool) -> None:
    import onnx_ir as ir

    y = ir.val("x", ir.DataType.FLOAT, ["N", WIDTH])
    graph = ir.Graph([y], [], nodes=[], opset_imports={"": 13}, name="chain")
    for at, weight in enumerate(mapped(folder)):
        tensor = ir.Tensor(weight.T if is_transposed else weight, name=f"w{at}")
        value = ir.val(f"w{at}", const_value=tensor)
        graph.register_initializer(value)
        graph.append(ir.node("MatMul", [y, value]))
        y = graph[-1].outputs[0]
    y.name, y.dtype, y.shape = "y", ir.DataType.FLOAT, ir.Shape(["N", WIDTH])
    graph.outputs.append(y)
    model = ir.Model(graph, ir_version=7)
    ir.save(model, folder / "model.onnx", external_data="model.onnx.data")


def peak_mebibytes(side: str, folder: Path, is_transposed: bool) -> float:
    arguments = side, str(folder), "T" if is_transposed else ""
    process, peak = subprocess.Popen([sys.executable, __file__, *arguments]), 0
    while process.poll() is None:
        status = Path(f"/proc/{process.pid}/status").read_text()
        peak = max([peak, *map(int, re.findall(r"RssAnon:\s*(\d+)", status))])
        time.sleep(0.001)
    assert process.returncode == 0
    return peak / 1024


def check_and_remove(folder: Path, is_transposed: bool) -> None:
    import onnxruntime

    x = np.arange(WIDTH, dtype="float32")[None]
    (y,) = onnxruntime.InferenceSession(folder / "model.onnx").run(None, {"x": x})
    shift = sum(range(LAYERS))
    assert np.array_equal(y, np.roll(x, -shift if is_transposed else shift))
    for path in folder.glob("model.onnx*"):
        path.unlink()


def main() -> None:
    from measuring import report

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with open(folder / "weights", "wb") as file:
            for shift in range(LAYERS):  # each layer rotates its input
                np.roll(np.eye(WIDTH, dtype="float32"), shift, axis=1).tofile(file)
        for is_transposed in (False, True):
            peaks = []
            for side in ("with_gen_ops", "with_onnx_ir"):
                peaks.append(peak_mebibytes(side, folder, is_transposed))
                check_and_remove(folder, is_transposed)
            label = f"Saving {mapped(folder).nbytes / 2**30:.1f} GiB"
            if is_transposed:
                label += ", transposed"
            report(label, *peaks, "MB", "400 MiB")
    print("Each model runs on onnxruntime, and gives the right result.")


if __name__ == "__main__":
    if sys.argv[1:]:
        globals()[sys.argv[1]](Path(sys.argv[2]), bool(sys.argv[3]))
    else:
        main()
