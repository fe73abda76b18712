"""How soon input past each limit is refused, and how graphs scale."""

import tempfile
from functools import partial
from pathlib import Path

from measuring import (
    Process,
    compile_packages,
    gen_ops_command,
    in_turns,
    report,
    timed,
)

from gen_ops.runtime import Graph
from gen_ops_lib import math_ops

_TENSOR = "ops: [{name: A, attrs: [{name: a, type: tensor, default: {values: [%s]}}]}]"
PAST_LIMITS = {
    "nesting": lambda: "[" * 10**6,
    "aliases": lambda: "a0: &a0 [x]\n"
    + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)),
    "tensor": lambda: _TENSOR % ("1," * 10**7),
    "file size": lambda: "#" * 65 * 2**20,
}


def run_chain(length: int) -> None:
    with Graph() as graph:
        y = graph.input("x", "float32")
        for _ in range(length):
            y = math_ops.negative(y)
    graph.run(y, {"x": 1.0})


def main() -> None:
    compile_packages("black", "jinja2", "yaml")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "ops.yaml")
        command = gen_ops_command("generate", file, "-o", Path(folder, "out"))
        for name, text in PAST_LIMITS.items():
            file.write_text(text())
            process = Process(command, status=2)
            print(
                f"{name:12}{in_turns(3, process)[0]:.2f} s, {process.megabytes:.0f} MB"
            )
    long, short = in_turns(
        3, *(timed(partial(run_chain, n)) for n in (100_000, 10_000))
    )
    report("Graph: 100,000 nodes against 10,000", long, short, "s", "linear")


if __name__ == "__main__":
    main()
