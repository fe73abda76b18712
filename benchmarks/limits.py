"""How soon input past each limit is refused, and how graphs and failing runs scale."""

import tempfile
from functools import partial
from pathlib import Path

from measuring import (
    Process,
    compile_packages,
    gen_ops_command,
    in_turns,
    report,
    run,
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


def _ops(count: int, default: int) -> str:
    attrs = f"[{{name: k, type: int, default: {default}}}]"
    return "ops:\n" + "".join(
        f"- {{name: Op{n}, attrs: {attrs}}}\n" for n in range(count)
    )


def stale_check(folder: Path, count: int) -> Process:
    file = folder / f"stale_{count}.yaml"
    command = gen_ops_command(
        "generate", file, "-o", file.with_suffix(""), "--no-cache"
    )
    file.write_text(_ops(count, 1))
    run(command)
    file.write_text(_ops(count, 2))
    return Process([*command, "--check"], status=1)


def unknown_overrides(folder: Path, count: int) -> Process:
    file = folder / f"unknown_{count}.yaml"
    overrides = "".join(f"- {{name: Opp{n}}}\n" for n in range(count))
    file.write_text(f"{_ops(count, 1)}overrides:\n{overrides}")
    return Process(gen_ops_command("generate", file, "-o", folder / "out"), status=2)


def growth(folder: Path) -> None:
    for label, case, count in (
        ("Stale --check: 2,000 ops against 200", stale_check, 200),
        ("Unknown overrides: 800 against 80", unknown_overrides, 80),
    ):
        large, small = in_turns(3, case(folder, 10 * count), case(folder, count))
        report(label, large, small, "s", "<= 12x")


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
        growth(Path(folder))
    long, short = in_turns(
        3, *(timed(partial(run_chain, n)) for n in (100_000, 10_000))
    )
    report("Graph: 100,000 nodes against 10,000", long, short, "s", "linear")


if __name__ == "__main__":
    main()
