"""What the benchmarks share. Each compares with a peer in the same run."""

import compileall
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import gen_ops

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")

# A small process launches each run, since a child's peak memory starts at its parent's.
_LAUNCH = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.run(sys.argv[1:], capture_output=True).returncode
seconds = time.perf_counter() - start
print(status, seconds, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def gen_ops_command(*arguments: object) -> list[str]:
    return [str(Path(sys.executable).with_name("gen-ops")), *map(str, arguments)]


def run(command: list[str]) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def compile_packages(*names: str) -> None:
    """Start-up is timed with bytecode, as it is after an ordinary install."""
    folders = [Path(gen_ops.__file__).parent]
    folders += [Path(__import__(name).__file__ or "").parent for name in names]
    for folder in folders:
        compileall.compile_dir(folder, quiet=2, workers=0)


class Process:
    """Call it for the seconds that one run takes; `megabytes` is its peak memory."""

    def __init__(
        self, command: list[str], before: Callable[[], object] = int, status: int = 0
    ) -> None:
        self.status = status
        self.command = command
        self.before = before
        self.megabytes = 0.0

    def __call__(self) -> float:
        self.before()
        status, seconds, kilobytes = run(
            [sys.executable, "-c", _LAUNCH, *self.command]
        ).split()
        assert int(status) == self.status, self.command
        self.megabytes = int(kilobytes) / 1024
        return float(seconds)


def in_turns(rounds: int, *sides: Callable[[], float]) -> list[float]:
    """The median of each side, taking turns so that noise hits all alike."""
    results = [[side() for side in sides] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*results)]


def timed(function: Callable[[], object], times: int = 1) -> Callable[[], float]:
    def measure() -> float:
        start = time.perf_counter()
        for _ in range(times):
            function()
        return (time.perf_counter() - start) / times

    return measure


def report(label: str, ours: float, peer: float, unit: str, target: str = "") -> None:
    scale = {"s": 1, "ms": 1e3, "us": 1e6, "KB": 1e-3, "MB": 1, "lines": 1}[unit]
    figures = f"{ours * scale:9.2f} vs {peer * scale:8.2f} {unit:2}"
    print(f"{label:40}{figures} {ours / peer:6.3f}x  {target and 'target ' + target}")
