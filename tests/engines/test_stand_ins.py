"""An import never depends on the package that the last run generated."""

import importlib
import shutil
import sys

import pytest
from helpers import python, write

from gen_ops.engines.stand_ins import StandIn, generated_code_hidden

SETTINGS = """
[tool.gen-ops]
paths = ["opdefs"]
output = "{output}"
backend = "torch"
modules = {modules}
flat = true
standalone = true

[[tool.gen-ops.imports]]
engine = "torch"
modules = {modules}
output = "opdefs"
"""
DEFINING = "import torch\ntorch.library.define('studio::{}', '(Tensor x) -> Tensor')\n"


def configure(folder, output, *modules):
    pytest.importorskip("torch")
    text = SETTINGS.format(output=output, modules=list(modules))
    write(folder / "pyproject.toml", text)


@pytest.mark.slow
def test_modules_that_live_in_the_generated_package(cli, tmp_path):
    """One project goes through each mishap in turn, since PyTorch is slow to start."""
    package = tmp_path / "studio"
    for name in ("amplify", "extra"):
        write(package / f"_{name}.py", DEFINING.format(name))
    configure(tmp_path, "studio", "studio._amplify", "studio._extra")
    assert cli().out.startswith("opdefs: 2 ops")

    # The stale package would import `_extra`, and so bring its op back.
    configure(tmp_path, "studio", "studio._amplify")
    assert cli().out.startswith("opdefs: 1 op")

    sound = (package / "__init__.py").read_text()
    write(package / "__init__.py", f"{sound}<<<<<<< HEAD\n=======\n>>>>>>> other\n")
    shutil.rmtree(package / "gen_ops")
    assert cli().status == 0 and (package / "__init__.py").read_text() == sound

    write(package / "_amplify.py", DEFINING.format("amplify") + "def (\n")
    status, _, message = cli()
    assert status == 2 and "SyntaxError" in message
    assert "_amplify.py, line 3" in message and "gen_ops/" not in message


@pytest.mark.slow
def test_a_module_may_offer_the_wrappers_of_the_ops_that_it_defines(cli, tmp_path):
    write(tmp_path / "lab/__init__.py", "")
    configure(tmp_path, "lab/_made", "lab.ops")
    for name in ("twice", "renamed"):  # the package is first absent, and then stale
        offer = f"from lab._made import {name}\n"
        write(tmp_path / "lab/ops.py", offer + DEFINING.format(name))
        assert cli().status == 0
    script = "import lab.ops; print(lab.ops.renamed.__module__)"
    assert python("-c", script) == "lab._made.studio\n"


USES = """
import made.ops
from made import *
from made import TensorMethods, ops
from made.ops import Result, twice
from made.by_hand import VALUE

class Tensor(TensorMethods):
    doubled = twice

def f(x: ops.Result | None) -> "Result": ...
"""


@pytest.mark.parametrize("state", ["absent", "whole", "damaged", "not an output"])
def test_generated_names_can_be_used_but_not_called(cli, tmp_path, monkeypatch, state):
    write(tmp_path / "ops.yaml", "ops: [{name: Old}]")
    if state != "absent":
        assert cli("generate", "ops.yaml", "-o", "made").status == 0
    if state == "damaged":
        write(tmp_path / "made/__init__.py", "<<<<<<< HEAD")
    write(tmp_path / "made/by_hand.py", "VALUE = 7")
    write(tmp_path / "uses_made.py", USES)
    monkeypatch.syspath_prepend(tmp_path)
    outputs = [] if state == "not an output" else [tmp_path / "made"]
    try:
        with generated_code_hidden(tmp_path, outputs):
            module = importlib.import_module("uses_made")
            assert isinstance(module.twice, StandIn) and module.VALUE == 7
            with pytest.raises(RuntimeError, match="not generated until its ops are"):
                module.twice(1)
        assert "made" not in sys.modules
    finally:
        for name in ("uses_made", "made.by_hand"):
            sys.modules.pop(name, None)
