"""Importing many op libraries, against a process that only loads them."""

import subprocess
import sys
import tempfile
from pathlib import Path

import tensorflow as tf
from measuring import Process, compile_packages, gen_ops_command, in_turns, report

COUNT = 23
ONE_OP = """
#include "tensorflow/core/framework/op.h"
extern const char name[];
static auto registered = tensorflow::register_op::OpDefBuilderWrapper(name)
    .Input("x: T").Output("y: T").Attr("T: type").Attr("by: float = 2")();
"""
BARE_LOAD = "import sys, tensorflow as tf; list(map(tf.load_library, sys.argv[1:]))"


def compile_libraries(folder: Path) -> list[Path]:
    def compile_(source: str, *flags: object) -> None:
        command = [
            "g++",
            "-fPIC",
            "-w",
            "-DNDEBUG",
            "-xc++",
            "-",
            "-xnone",
            *map(str, flags),
        ]
        subprocess.run(command, input=source, text=True, check=True)

    shared = folder / "one_op.o"
    compile_(ONE_OP, "-c", "-o", shared, *tf.sysconfig.get_compile_flags())
    libraries = [folder / f"ops_{number}.so" for number in range(COUNT)]
    for number, library in enumerate(libraries):
        source = f'extern const char name[] = "Lab{number}";'
        compile_(
            source, shared, "-shared", "-o", library, *tf.sysconfig.get_link_flags()
        )
    return libraries


def main() -> None:
    """Takes the libraries to time, or else compiles its own."""
    compile_packages("tensorflow", "yaml")
    with tempfile.TemporaryDirectory() as name:
        libraries = sys.argv[1:] or compile_libraries(Path(name))
        output = "-o", Path(name, "opdefs")
        ours = Process(gen_ops_command("import", "tensorflow", *libraries, *output))
        peer = Process([sys.executable, "-c", BARE_LOAD, *map(str, libraries)])
        report(
            f"import {len(libraries)} libraries", *in_turns(5, ours, peer), "s", "2.5x"
        )


if __name__ == "__main__":
    main()
