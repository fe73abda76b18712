"""A call through a user's backend, against the same call on the release's runtime.

The peer is the standalone package in tests/frozen, which carries that runtime.
"""

import importlib
import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from measuring import in_turns, report, timed

import gen_ops

FROZEN = Path(__file__).parents[1] / "tests/frozen/engines"


class Tensor:
    dtype = "float32"


def calls(package: str, runtime: Any) -> tuple[Any, dict[str, Callable[[], object]]]:
    class Own(runtime.Backend):
        def dtype_of(self, value: Any) -> str | None:
            return value.dtype if type(value) is Tensor else None

        def convert(self, value: Any, dtype: str) -> Tensor:
            return Tensor()

        def execute(self, node: Any) -> Any:
            return (x, x) if node.op == "TopKV2" else x

    ops, x = importlib.import_module(f"{package}.arrays"), Tensor()
    return Own(), {
        "two tensors": lambda: ops.add(x, x),
        "two tensors and two attrs": lambda: ops.mat_mul(x, x, flip=True),
        "a tensor and a Python number": lambda: ops.add(x, 1.0),
        "a list and a Python number": lambda: ops.concat([x, x], 0),
        "two outputs and a Python number": lambda: ops.top_k(x, 1),
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        gen_ops.generate(
            FROZEN / "opdefs/arrays.yaml", Path(folder, "today"), cache=False
        )
        sys.path[:0] = folder, str(FROZEN)
        ours, our_calls = calls("today", importlib.import_module("gen_ops.runtime"))
    old_runtime = importlib.import_module("standalone_ops.gen_ops.runtime")
    peer, peer_calls = calls("standalone_ops", old_runtime)
    medians = []
    with ours, peer:
        for name, call in our_calls.items():
            medians.append(
                in_turns(101, timed(call, 300), timed(peer_calls[name], 300))
            )
            report(name, *medians[-1], unit="us")
    mine, theirs = map(statistics.geometric_mean, zip(*medians))
    report("geometric mean", mine, theirs, "us", "1x")


if __name__ == "__main__":
    main()
