"""Adopting beside earlier work, and in files whose imports are not all at the top."""

from pathlib import Path

import pytest
from helpers import snapshot, write

pytestmark = pytest.mark.usefixtures("opdefs")

ADD = "def add({}):\n    return torch.ops.lab.add.default(x, y)\n"


def adopt(cli, code, name="w.py", output="made.py", *flags):
    write(Path(name), code)
    return cli(
        "adopt", name, "--definitions", "opdefs", "-o", output, "--write", *flags
    )


def test_a_function_that_was_adopted_before_never_changes(cli):
    first = "import torch\n" + ADD.format("x, y")
    assert (
        "plus stays"
        in adopt(cli, first + ADD.format("x, y").replace("f add", "f plus")).out
    )
    made = Path("made.py").read_text()
    for code in (Path("w.py").read_text(), "import torch\n" + ADD.format("y, x")):
        status, text, _ = adopt(cli, code, "other.py")
        assert status == 0 and "the output already has add for this op" in text
    assert "adopted 1 function" in adopt(cli, first, "same.py").out
    assert Path("made.py").read_text() == made


def test_an_output_that_has_every_op_loses_none(cli):
    flags = "-o", "made.py", "--backend", "torch", "--style", "plain"
    assert cli("generate", "opdefs", *flags).status == 0
    status, _, message = adopt(cli, "import torch\n" + ADD.format("x, y"))
    assert status == 2 and "would lose add_int, add_out" in message


@pytest.mark.parametrize(
    "head",
    [
        "import os\n\nos.environ['A'] = '1'\nimport torch\n",
        "import torch\n\nX = 1\nfrom operator import *\n",
        "import torch; X = (\n    1,\n)\n",
    ],
)
def test_the_import_moves_up_only_where_that_changes_nothing(cli, head):
    code = f'{head}\n\n{ADD.format("x, y")}\n\n__all__ = ["add"]\n'
    assert adopt(cli, code).status == 0
    wanted = f'{head}\n\nfrom made import add  # isort: skip\n\n__all__ = ["add"]\n'
    assert Path("w.py").read_text() == wanted


def test_a_file_that_works_without_pytorch_still_does(cli):
    guarded = "try:\n    import torch\nexcept ImportError:\n    torch = None\n"
    assert "without importing the ops" in adopt(cli, guarded + ADD.format("x, y")).out


@pytest.mark.parametrize(
    ("output", "flags", "words"),
    [
        ("build/made.py", [], "could not import"),
        ("src/torch.py", [], "could not import"),
        ("src/sub/made.py", ["--ops-from", "._ops:ops"], "as the output must spell it"),
    ],
)
def test_an_output_that_could_not_be_imported(cli, output, flags, words):
    imports = "import torch\nfrom ._ops import ops\n" if flags else "import torch\n"
    write(Path("src/w.py"), code := imports + ADD.format("x, y"))
    before = snapshot(Path())
    status, _, message = adopt(cli, code, "src/w.py", output, *flags)
    assert status == 2 and words in message and snapshot(Path()) == before


def test_settings_are_relative_to_the_projects_file(cli, monkeypatch):
    write(Path("pyproject.toml"), "")
    write(Path("pkg/w.py"), "import torch\n" + ADD.format("x, y"))
    monkeypatch.chdir("pkg")
    text = cli("adopt", "w.py", "--definitions", "../opdefs", "-o", "made.py").out
    assert 'paths = ["opdefs"]\noutput = "pkg/made.py"' in text


def test_code_that_imports_its_namespace_gets_a_hint(cli):
    code = "from ._ops import ops\ndef f(x): return ops.scale(x)"
    assert "--ops-from" in adopt(cli, code).out
    assert "--ops-from" in cli("check-calls", "w.py", "--definitions", "opdefs").out
