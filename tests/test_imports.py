"""Each contract in .importlinter can fail, and the rules that it cannot state hold."""

import ast
import configparser
import os
import re
import shutil
import sys

import pytest
from helpers import ROOT, python, run

SOURCE = ROOT / "generator/gen_ops"
ENGINES = {"tensorflow", "onnx", "onnxruntime", "torch"}

# A contract, a file, and an import there that breaks it.
VIOLATIONS = [
    ("layers", "model/ops.py", "from ..definitions import check"),
    ("layers", "runtime/specs/ops.py", "from ...diagnostics import hint"),
    ("layers", "loose.py", ""),
    ("layers", "languages/prose.py", "from ..engines import engine"),
    ("emitters", "api/notes.py", "from ..engines import registry"),
    ("emitters", "compare/graphs.py", "from ..definitions import merge"),
    ("emitters-by-name", "cli/show.py", "from ..emitters.chain import modules"),
    ("emitters-by-name", "emitters/reference/pages.py", "from ..chain import modules"),
    ("writing", "engines/importing.py", "from ..output import writer"),
    ("vocabulary", "model/ops.py", "from ..runtime.calls import builder"),
    ("vocabulary", "backends/arrays.py", "from ..runtime.checking import binding"),
    ("output", "output/cache.py", "from ..runtime import specs"),
    ("backends", "backends/arrays.py", "from ..runtime.specs import kinds"),
    ("own-backend", "project/pipeline.py", "from ..backends import numpy"),
    ("engines-apart", "backends/onnx/model.py", "from ..numpy import engine"),
    ("by-name", "cli/import_.py", "from ..engines import onnx"),
    ("runtime-layers", "runtime/specs/ops.py", "from ..protocol import node"),
    ("runtime-cycles", "runtime/protocol/node.py", "from . import backend"),
    ("runtime-cycles", "runtime/specs/dtypes.py", "if False: from . import ops"),
    ("numpy", "runtime/protocol/node.py", "import numpy"),
    ("onnx", "backends/numpy/engine.py", "import onnx.helper"),
    ("onnxruntime", "project/imports.py", "import onnxruntime"),
    ("tensorflow", "cli/show.py", "def f(): import tensorflow"),
    ("torch", "backends/arrays.py", "import torch"),
    ("black", "project/pipeline.py", "import black"),
    ("onnx-stages", "backends/onnx/graph/ir.py", "from ..shapes import infos"),
    ("onnx-stages", "backends/onnx/export/saving.py", "from ..building import value"),
    ("onnx-cycles", "backends/onnx/building/handle.py", "from . import value"),
]


@pytest.mark.slow
@pytest.mark.parametrize(("contract", "file", "line"), VIOLATIONS)
def test_a_planted_violation_is_caught(tmp_path, contract, file, line):
    shutil.copytree(SOURCE, tmp_path / "gen_ops")
    with (tmp_path / "gen_ops" / file).open("a") as source:
        source.write(f"{line}\n")
    command = "lint-imports", "--no-cache", "--config", ROOT / ".importlinter"
    options = {"cwd": tmp_path, "env": {**os.environ, "PYTHONPATH": str(tmp_path)}}
    assert "0 kept, 1 broken" in run(
        *command, "--contract", contract, status=1, **options
    )


def test_every_contract_has_a_planted_violation():
    settings = configparser.ConfigParser()
    settings.read(ROOT / ".importlinter")
    contracts = {name.split(":")[-1] for name in settings.sections()[1:]}
    assert contracts == {contract for contract, _, _ in VIOLATIONS}


def absolute_imports(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module


def test_the_runtime_needs_the_standard_library_alone():
    paths = SOURCE.glob("runtime/**/*.py")
    tops = {name.split(".")[0] for path in paths for name in absolute_imports(path)}
    assert tops - sys.stdlib_module_names == {"typing_extensions"}  # for type checkers


@pytest.mark.slow
def test_private_tensorflow_modules_are_imported_in_one_file():
    paths = SOURCE.rglob("*.py")
    found = {p.name for p in paths for n in absolute_imports(p) if "tensorflow." in n}
    assert found == {"internals.py"}


def test_private_pytorch_names_are_used_in_one_file():
    paths = [*SOURCE.glob("*/torch/*.py")]
    private = re.compile(r"(?<!self)\._(?!replace\()[a-zA-Z]|\"_[a-z]+_")
    assert {p.name for p in paths if private.search(p.read_text())} == {"internals.py"}


@pytest.mark.parametrize(
    ("statement", "absent"),
    [
        ("import gen_ops.runtime", "numpy typing_extensions"),
        ("import gen_ops_lib", "gen_ops_lib.math_ops"),
        ("from gen_ops_lib.math_ops import add; add(1, 2)", "gen_ops_lib.nn_ops"),
    ],
)
def test_what_a_generated_module_loads(statement, absent):
    loaded = python("-c", f"{statement}; import sys; print(*sys.modules)").split()
    unwanted = {
        "jinja2",
        "yaml",
        "black",
        "gen_ops.diagnostics",
        *ENGINES,
        *absent.split(),
    }
    assert unwanted.isdisjoint(loaded)
