"""Calls against hand-written forwarders, and import time against `import torch`."""

import compileall
import statistics
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import torch
from measuring import compile_packages, gen_ops_command, in_turns, report, run, timed

IMPORT = """
import sys, time
start = time.perf_counter()
import torch
between = time.perf_counter()
sys.path.insert(0, {folder!r})
from catalogue import aten
aten.relu(torch.ones(1))
print(time.perf_counter() - between, between - start)
"""


def add(x: Any, other: Any, *, alpha: Any = 1) -> Any:
    return torch.ops.aten.add(x, other, alpha=alpha)


def mm(x: Any, mat2: Any) -> Any:
    return torch.ops.aten.mm(x, mat2)


def cat(tensors: Any, dim: int = 0) -> Any:
    return torch.ops.aten.cat(tensors, dim)


def relu(x: Any) -> Any:
    return torch.ops.aten.relu(x)


def sum_(x: Any, dim: Any, keepdim: bool = False, *, dtype: Any = None) -> Any:
    return torch.ops.aten.sum(x, dim, keepdim, dtype=dtype)


def topk(
    x: Any, k: int, dim: int = -1, largest: bool = True, sorted: bool = True
) -> Any:
    return torch.ops.aten.topk(x, k, dim, largest, sorted)


def clone(x: Any) -> Any:
    return torch.ops.bench.clone(x)


def compare(cases: dict[str, tuple[Any, ...]]) -> list[list[float]]:
    medians = []
    for name, (wrapper, forwarder, *arguments) in cases.items():
        sides = (timed(partial(f, *arguments), 300) for f in (wrapper, forwarder))
        medians.append(in_turns(201, *sides))
        report(name, *medians[-1], unit="us")
    return medians


def main() -> None:
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "bench.txt").write_text("bench::clone(Tensor x) -> Tensor")
        for sources in ([], [folder / "bench.txt"]):
            output = folder / "opdefs" / str(len(sources))
            run(gen_ops_command("import", "torch", *sources, "-o", output))
        generate = "generate", folder / "opdefs", "-o", folder / "catalogue"
        run(gen_ops_command(*generate, "--backend", "torch", "--no-cache"))
        compile_packages("torch")
        compileall.compile_dir(folder, quiet=2)
        sys.path.insert(0, name)
        catalogue, x = __import__("catalogue"), torch.ones(2, 2)
        aten = catalogue.aten
        cases = {
            "add.Tensor": (aten.add_tensor, add, x, x),
            "mm": (aten.mm, mm, x, x),
            "cat": (aten.cat, cat, [x, x]),
            "relu": (aten.relu, relu, x),
            "sum.dim_IntList": (aten.sum_dim_int_list, sum_, x, [0]),
            "topk": (aten.topk, topk, x, 1),
        }
        ours, theirs = map(statistics.geometric_mean, zip(*compare(cases)))
        report("geometric mean", ours, theirs, "us", "0.95x")

        library = torch.library.Library("bench", "DEF")
        library.define("clone(Tensor x) -> Tensor")
        library.impl("clone", torch.clone, "CPU")
        compare({"an op defined in Python": (catalogue.bench.clone, clone, x)})

        command = [sys.executable, "-c", IMPORT.format(folder=name)]
        runs = [list(map(float, run(command).split())) for _ in range(7)]
        ours, theirs = map(statistics.median, zip(*runs))
        report("import aten and call one op", ours, theirs, "ms", "0.25x")


if __name__ == "__main__":
    main()
