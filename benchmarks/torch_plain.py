"""The plain style against hand-written forwarders: calls, tracing and lines."""

import ast
import importlib
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import black
import torch
from measuring import gen_ops_command, in_turns, report, run
from torch_calls import add, cat, compare, mm, relu, sum_, topk


def tracing(add: Any, relu: Any, topk: Any) -> Callable[[], float]:
    def model(x: torch.Tensor) -> torch.Tensor:
        for _ in range(30):
            x = topk(relu(add(x, x)), 2)[0]
        return x

    def measure() -> float:
        torch.compiler.reset()
        start = time.perf_counter()
        torch.compile(model, backend="eager", fullgraph=True)(torch.ones(2, 2))
        return time.perf_counter() - start

    return measure


def by_hand(code: str) -> str:
    """The same functions as people type them: no docstring, overload or `SymInt`."""
    tree = ast.parse(code.replace(" | torch.SymInt", ""))
    tree.body = [node for node in tree.body if not isinstance(node, ast.Expr)]
    for function in tree.body:
        if isinstance(function, ast.FunctionDef):
            function.body = function.body[-1:]
            call = vars(function.body[0])["value"]
            call.func = getattr(call.func, "value", None) or call.func.args[0]
    return black.format_str(ast.unparse(tree), mode=black.Mode())


def main() -> None:
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as name:
        opdefs, file = Path(name, "opdefs"), Path(name, "plain_aten.py")
        run(gen_ops_command("import", "torch", "-o", opdefs))
        style = "--backend", "torch", "--style", "plain"
        run(gen_ops_command("generate", opdefs, "-o", file, *style))
        code = file.read_text("utf-8")
        sys.path.insert(0, name)
        aten, x = importlib.import_module(file.stem), torch.ones(2, 2)

    cases = {
        "add.Tensor": (aten.add_tensor, add, x, x),
        "mm": (aten.mm, mm, x, x),
        "cat": (aten.cat, cat, [x, x]),
        "relu": (aten.relu, relu, x),
        "sum.dim_IntList": (aten.sum_dim_int_list, sum_, x, [0]),
        "topk": (aten.topk, topk, x, 1),
    }
    ours, theirs = map(statistics.geometric_mean, zip(*compare(cases)))
    report("geometric mean", ours, theirs, "us", "1.0x")

    sides = tracing(aten.add_tensor, aten.relu, aten.topk), tracing(add, relu, topk)
    report("Dynamo traces 90 calls", *in_turns(15, *sides), unit="ms", target="1.1x")

    lines = code.count("\n"), by_hand(code).count("\n")
    report("all of aten", *lines, unit="lines", target="1.3x")


if __name__ == "__main__":
    main()
