"""Builds C++ against the installed TensorFlow. Each compile takes 10 seconds or more."""

import importlib.util
import subprocess
from pathlib import Path

import pytest
from helpers import QUICK_LINKER, program, run

import gen_ops


def tensorflow_folder():
    spec = importlib.util.find_spec("tensorflow")
    return Path(spec.origin).parent if spec else pytest.skip("it needs TensorFlow")


def generate(paths, output, **options):
    return gen_ops.generate(
        paths, output, language="cpp", backend="tensorflow", cache=False, **options
    )


def _compiler():
    # As system headers, TensorFlow's keep their own warnings to themselves.
    return [
        program("g++"),
        *("-std=c++17", "-Wall", "-Wextra", "-Wpedantic", "-DNDEBUG"),
        *("-D_GLIBCXX_USE_CXX11_ABI=1", "-DEIGEN_MAX_ALIGN_BYTES=64"),
        # The compiler collects its garbage less often, which saves a sixth of the time.
        "--param=ggc-min-heapsize=2000000",
        *("-isystem", str(tensorflow_folder() / "include")),
    ]


def diagnostics(source, *flags):
    """All that the compiler says about a file."""
    command = [*_compiler(), "-fsyntax-only", *flags, str(source)]
    return subprocess.run(
        command, capture_output=True, encoding="utf-8", errors="replace", check=False
    ).stderr


def macros(source):
    """Each one's name, and whether it takes arguments."""
    lines = run(*_compiler(), "-std=gnu++17", "-E", "-dM", source).splitlines()
    heads = (line.split()[1].partition("(") for line in lines)
    return {name: bool(bracket) for name, bracket, _ in heads}


def printed_by(source, *flags):
    """Builds and runs a program, each of whose lines is a key, a tab and a value."""
    folder, binary = tensorflow_folder(), source.with_suffix("")
    run(
        *(*_compiler(), "-Werror", *flags, source, "-o", binary, f"-L{folder}"),
        *("-l:libtensorflow_cc.so.2", "-l:libtensorflow_framework.so.2"),
        *(f"-Wl,-rpath,{folder}", "-Wl,--allow-shlib-undefined", *QUICK_LINKER),
    )
    return dict(line.split("\t") for line in run(binary).splitlines())


def graph_of(hexadecimal):
    tf = pytest.importorskip("tensorflow")
    return tf.compat.v1.GraphDef.FromString(bytes.fromhex(hexadecimal))
