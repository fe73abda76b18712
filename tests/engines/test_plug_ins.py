"""Engines that another distribution adds."""

import os
import subprocess
import sys

import pytest
from helpers import copy_example, python, write

pytestmark = pytest.mark.slow

GOOD = """
from gen_ops.engines import Engine, Importer, Option
engine = Engine(backend="lab:backend", importer=Importer(read=lambda request: %s))
"""


@pytest.fixture
def run_with(tmp_path):
    """Runs Python in `tmp_path`, which sees the distributions in `site`."""

    def call(*arguments):
        environment = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
        options = {"cwd": tmp_path, "env": environment, "capture_output": True}
        return subprocess.run(
            [sys.executable, *arguments], **options, text=True, check=False
        )

    return call


def install(folder, source, name="lab"):
    write(folder / "site/lab.py", source)
    record = folder / "site/lab_engine-1.dist-info"
    write(record / "METADATA", "Metadata-Version: 2.1\nName: lab-engine\nVersion: 1\n")
    write(record / "entry_points.txt", f"[gen_ops.engines]\n{name} = lab:engine\n")
    write(folder / "ops.yaml", "ops: [{name: A}]")


def test_the_example(tmp_path, run_with):
    example = copy_example("engine_plugin", tmp_path)
    python(
        "-m",
        "pip",
        "install",
        "--no-build-isolation",
        "--target",
        tmp_path / "site",
        example,
    )
    assert "fractions" in run_with("-m", "gen_ops", "import", "--help").stdout
    assert (
        "--module MODULE"
        in run_with("-m", "gen_ops", "import", "fractions", "-h").stdout
    )
    command = "-m", "gen_ops", "import", "fractions", "--module=m", "-o", "opdefs"
    assert "did you mean 'Add'" in run_with(*command, "--only=Ad").stderr
    assert run_with(*command, "--only=A*").stdout.startswith("opdefs: 2 ops")
    run_with(
        "-m", "gen_ops", "generate", "opdefs", "-o", "named", "--backend=fractions"
    )
    run_with("-m", "gen_ops", "generate", "opdefs", "-o", "plain")
    script = """
import inspect, named.m, plain.m
from gen_ops.runtime import use
with use("fractions"):
    print(plain.m.add("1/2", 1), named.m.add(1, "1/3"), *inspect.signature(named.m.add).parameters)
"""
    assert run_with("-c", script).stdout == "3/2 4/3 x y\n"
    write(tmp_path / "reveal.py", "import named.m\nreveal_type(named.m.add(1, 2))")
    assert (
        "fractions.Fraction" in run_with("-m", "mypy", "--strict", "reveal.py").stdout
    )


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("import absent_engine", "No module named 'absent_engine'"),
        ("raise SystemExit('no licence')", "no licence"),
        ("def (", "SyntaxError"),
        ("engine = 1", "is not a gen_ops.engines.Engine"),
        (GOOD.replace("lab:backend", "lab") % "[]", "as 'module:object'"),
    ],
)
def test_a_broken_plug_in_matters_only_when_it_is_asked_for(
    tmp_path, run_with, source, message
):
    install(tmp_path, source)
    generate = "-m", "gen_ops", "generate", "ops.yaml", "-o", "out"
    for command in ([*generate, "--backend=numpy"], ["-m", "gen_ops", "import", "-h"]):
        outcome = run_with(*command)
        assert (outcome.returncode, outcome.stderr) == (0, "")
    for command in (
        [*generate, "--backend=lab"],
        ["-m", "gen_ops", "import", "lab", "-o", "x"],
    ):
        outcome = run_with(*command)
        assert outcome.returncode == 2 and "Traceback" not in outcome.stderr
        assert (
            "lab-engine adds as lab:engine" in outcome.stderr
            and message in outcome.stderr
        )


@pytest.mark.parametrize(
    ("documents", "message"),
    [
        ("[{'ops': [{'nmae': 'A'}]}]", "did you mean 'name'"),
        ("[{'module': '../a', 'ops': [{'name': 'A'}]}]", "expected a module name"),
        ("[{'ops': [{'name': 'A', 'summary': len}]}]", "YAML cannot hold"),
        ("{'ops': []}", "must give a list of mappings"),
        ("[request.error('no device') or {}]", "no device"),
        ("__import__('absent_engine')", "needs absent_engine"),
    ],
)
def test_what_an_importer_gives_is_checked(tmp_path, run_with, documents, message):
    install(tmp_path, GOOD % documents)
    outcome = run_with("-m", "gen_ops", "import", "lab", "-o", "out")
    assert outcome.returncode == 2 and message in outcome.stderr
    assert not (tmp_path / "out").exists()


def test_a_run_that_names_no_plug_in_looks_for_none(cli, tmp_path, monkeypatch):
    monkeypatch.delattr("importlib.metadata.entry_points")
    write(tmp_path / "ops.yaml", "ops: [{name: A}]")
    for backend in ("numpy", "numpy", "own:backend"):
        assert (
            cli("generate", "ops.yaml", "-o", "out", "--backend", backend).status == 0
        )


def test_a_change_to_a_plug_in_regenerates(tmp_path, run_with):
    command = "-m", "gen_ops", "generate", "ops.yaml", "-o", "out", "--backend=lab"
    install(tmp_path, GOOD % "[]")
    run_with(*command)
    assert "up to date" in run_with(*command).stdout
    install(tmp_path, GOOD.replace("Engine(", "Engine(node_names=False, ") % "[]")
    run_with(*command)
    assert "def a() -> None" in (tmp_path / "out/ops.py").read_text()
    install(tmp_path, GOOD.replace("Engine(", "Engine(languages=['markdown'], ") % "[]")
    assert "has no python form" in run_with(*command).stderr


def test_names_that_cannot_be_imported(cli):
    assert "did you mean 'onnx'" in cli("import", "onx", "-o", "out").err
    assert "no ops to import" in cli("import", "numpy", "-o", "out").err


LOADING = """
from gen_ops.engines import Engine
from gen_ops.runtime import Kernels

class Loading(Kernels):
    def load_library(self, path):
        self.register("A")(lambda: print("the kernel of", path.rpartition("/")[2]))

backend, engine = Loading(), Engine(backend="lab:backend")
Tensor = TensorLike = object
"""


def test_a_plug_ins_libraries_and_modules_are_loaded(tmp_path, run_with):
    install(tmp_path, LOADING)
    write(tmp_path / "out/kernels.so", "")
    write(tmp_path / "more.py", "print('more is imported')")
    flags = "--backend=lab", "--library=kernels.so", "--module=more"
    outcome = run_with("-m", "gen_ops", "generate", "ops.yaml", "-o", "out", *flags)
    assert (outcome.returncode, outcome.stderr) == (0, "")
    printed = run_with("-c", "import out; print('imported'); out.ops.a()").stdout
    assert printed == "more is imported\nimported\nthe kernel of kernels.so\n"


PLACING = """
from pathlib import Path
from gen_ops.engines import Engine, Importer, Option

def read(request):
    source = request.options["source"]
    for number, line in enumerate(source.read_text().splitlines(), 1):
        if "?" in line:
            request.warn("left out a doubtful op", request.place(source, number, 2))
        elif "!" in line:
            request.error("this is wrong", request.place(source, number))
    yield {"ops": [{"name": "A"}, {"name": "Odd", "attrs": [{"name": "a", "type": "x"}]}]}

options = [Option(name="source", flag="SOURCE", type=Path, help="a list of ops")]
engine = Engine(backend="lab:backend", importer=Importer(read=read, options=options))
"""


def test_an_importer_places_its_messages_and_one_odd_op_costs_only_itself(
    tmp_path, run_with
):
    install(tmp_path, PLACING)
    command = "-m", "gen_ops", "import", "lab", "list.txt", "-o", "out"
    write(tmp_path / "list.txt", "A\nB?\n")
    outcome = run_with(*command)
    assert outcome.stdout.startswith("out: 1 op,") and ".yaml" not in outcome.stderr
    assert "list.txt:2:2: warning: left out a doubtful op" in outcome.stderr
    assert "warning: left out Odd: " in outcome.stderr
    write(tmp_path / "list.txt", "A\nB\nC!\n")
    outcome = run_with(*command)
    assert outcome.returncode == 2
    assert "list.txt:3:1: error: this is wrong" in outcome.stderr
