"""What examples/kernels costs its author: time to build, a wheel's size, and lines.

Usage: python kernel_builds.py [FOLDER TO BUILD IN]
"""

import contextlib
import re
import resource
import shutil
import statistics
import sys
import time
from pathlib import Path

from kernel_setup import (
    COMPILE,
    ENGINES,
    EXAMPLE,
    PEERS,
    copy_example,
    example_files,
    flags_for,
    work_folder,
)
from measuring import gen_ops_command, report, run


def wall_and_cpu(command: list[str]) -> tuple[float, float]:
    def clocks() -> tuple[float, float]:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.perf_counter(), children.ru_utime + children.ru_stime

    wall, cpu = clocks()
    run(command)
    later_wall, later_cpu = clocks()
    return later_wall - wall, later_cpu - cpu


def fresh_example(folder: Path) -> contextlib.chdir:
    shutil.rmtree(folder / "fresh", ignore_errors=True)
    return contextlib.chdir(copy_example(folder / "fresh"))


def compare_builds(folder: Path) -> None:
    """Six ops for four engines, against two ops for one, which are not even linked."""
    source = str(PEERS / "torch_op.cc")
    aten = [*COMPILE, *flags_for("torch")[0], "-c", source, "-o", "torch_op.o"]
    commands = gen_ops_command("build", "--no-cache"), aten
    rounds = []
    for _ in range(3):
        with fresh_example(folder):
            rounds.append([wall_and_cpu(command) for command in commands])
    ours, theirs = (map(statistics.median, zip(*side)) for side in zip(*rounds))
    wall, cpu = zip(ours, theirs)
    report("whole build vs one ATen file, wall time", *wall, "s", "1.0x")
    report("whole build vs one ATen file, CPU time", *cpu, "s")


def weigh_wheel(folder: Path) -> None:
    with fresh_example(folder):
        run([sys.executable, "-m", "build", "--no-isolation"])
        (wheel,) = Path("dist").glob("*.whl")
        report("the wheel vs its limit", wheel.stat().st_size, 300e3, "KB", "1.0x")


def count(text: str, suffix: str) -> int:
    """Lines that are not blank, a comment or a Python docstring."""
    if suffix == ".py":
        text = re.sub(r'(?ms)^ *""".*?"""', "", text)
    comment = "//" if suffix in (".h", ".cc") else "#"
    lines = [line.strip() for line in text.splitlines()]
    return sum(1 for line in lines if line and not line.startswith(comment))


def count_files(*files: Path) -> int:
    return sum(count(file.read_text("utf-8"), file.suffix) for file in files)


def count_before(file: Path, marker: str) -> int:
    """Both of the example's files start with `rms_norm` and its gradient."""
    text = file.read_text("utf-8")
    return count(text[: text.rindex("\n\n", 0, text.index(marker))], file.suffix)


def compare_lines() -> None:
    """Neither side's way to build is counted: pyproject.toml, or the peers' flags."""
    opdefs, header = EXAMPLE / "opdefs/layers.yaml", EXAMPLE / "kernels.h"
    yaml = count_before(opdefs, "name: swiglu")
    kernels = count_before(header, "Real sigmoid") + 1  # The namespace's last brace.
    bindings = {e: count_files(*PEERS.glob(f"{e}_op.*")) for e in ENGINES}
    glue, loops = sum(bindings.values()), count_files(PEERS / "loops.h")
    report("rms_norm: YAML vs four bindings", yaml, glue, "lines")
    report("rms_norm: kernels vs shared loops", kernels, loops, "lines")
    report("rms_norm: both", yaml + kernels, glue + loops, "lines")
    print("the bindings:", ", ".join(f"{e} {n}" for e, n in bindings.items()))
    parts = {
        "YAML": count_files(opdefs),
        "kernels": count_files(header),
        "pyproject.toml": count_files(EXAMPLE / "pyproject.toml"),
        "scripts": count_files(*(f for f in example_files() if f.suffix == ".py")),
    }
    parts["in all"] = sum(parts.values())
    print("the whole example:", ", ".join(f"{k} {n}" for k, n in parts.items()))


def main() -> None:
    with work_folder() as folder:
        compare_builds(folder)
        weigh_wheel(folder)
    compare_lines()


if __name__ == "__main__":
    main()
