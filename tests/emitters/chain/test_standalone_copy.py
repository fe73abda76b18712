"""What `--standalone` copies into a package, and where that runs."""

import ast
import sys

import pytest
from helpers import ROOT, other_python, python, run, write

import gen_ops

BACKENDS = ["numpy", "onnx", "tensorflow", "torch"]
ENGINE = """
from made.gen_ops.runtime import Kernels
Tensor = TensorLike = float
backend = Kernels()
backend.register("Neg")(lambda x: -x)
backend.register("TopKV2")(lambda x, k, sorted: (x, k))
"""
PROGRAM = """
import importlib, pkgutil, sys
import made
from made import math_ops, nn_ops
from made.gen_ops.runtime import Graph, Tape

for module in pkgutil.walk_packages(made.__path__, "made."):
    importlib.import_module(module.name)
with Tape() as tape:
    y = math_ops.negative(2.0)
with Graph() as graph:
    z = math_ops.negative(graph.input("x", "float32"))
print(sys.version_info[:2], tape.replay(y), graph.run(z, {"x": 3.0}), nn_ops.top_k(1.0, 2))
"""


def generate(folder, backend):
    gen_ops.generate(ROOT / "opdefs", folder / "made", backend=backend, standalone=True)
    return folder / "made"


def test_it_runs_on_python_3_10(tmp_path):
    generate(tmp_path, "own_engine:backend")
    write(tmp_path / "own_engine.py", ENGINE)
    printed = run(other_python("3.10"), "-S", "-c", PROGRAM, cwd=tmp_path)
    assert printed.startswith("(3, 10) -2.0 -3.0 ")
    assert printed.endswith("(values=1.0, indices=2)\n")


def standard_names(file):
    """What a file takes from the standard library when it runs, as modules and names."""
    tree = ast.parse(file.read_bytes())
    for_checkers = {
        inner
        for node in ast.walk(tree)
        if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"
        for statement in node.body
        for inner in ast.walk(statement)
    }
    nodes = [node for node in ast.walk(tree) if node not in for_checkers]
    modules = {a.name for n in nodes if isinstance(n, ast.Import) for a in n.names}
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and not node.level:
            yield from ((node.module, alias.name) for alias in node.names)
        elif isinstance(node, ast.Attribute) and ast.unparse(node.value) in modules:
            yield ast.unparse(node.value), node.attr


@pytest.mark.slow
@pytest.mark.parametrize("backend", BACKENDS)
def test_each_backend_needs_nothing_that_python_3_11_added(tmp_path, backend):
    """The engines are not installed for 3.10, so this checks syntax and imported names."""
    made, old = generate(tmp_path, backend), other_python("3.10")
    run(old, "-m", "compileall", "-q", made)
    names = {
        f"from {module} import {name}"
        for file in made.rglob("*.py")
        for module, name in standard_names(file)
        if module.partition(".")[0] in sys.stdlib_module_names - {"__future__"}
    }
    assert "from typing import Any" in names
    run(old, "-c", "\n".join(sorted(names)))


LOADED = """
import sys
sys.modules["gen_ops"] = None
import made, made.gen_ops.runtime.toolkit
for name in made.__all__:
    getattr(made, name)
made.gen_ops.runtime.use(%r)
print(*(vars(m).get("__file__") for n, m in sys.modules.items() if n.startswith("made.")))
"""


@pytest.mark.slow
@pytest.mark.parametrize("backend", BACKENDS)
def test_it_holds_only_files_that_it_uses_and_each_has_its_licence(tmp_path, backend):
    pytest.importorskip(backend)
    files = set(generate(tmp_path, backend).glob("gen_ops/**/*.*"))
    loaded = python("-B", "-c", LOADED % backend, cwd=tmp_path).split()
    assert set(map(str, files)) - set(loaded) == set()
    assert all("SPDX-License-Identifier: Apache-2.0" in f.read_text() for f in files)
