import gc
import os
import shutil
import sys
import uuid
from pathlib import Path
from typing import NamedTuple

import filelock
import hypothesis
import pytest
from helpers import (
    CORPUS,
    NO_CORPUS,
    QUICK_LINKER,
    ROOT,
    copy_example,
    import_generated,
    program,
    run,
    write,
)
from torch_files import Lab, load_file

from gen_ops.cli import main

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
# Examples call `python` and `gen-ops`, which must be this environment's.
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
# mypy takes half a minute to read an engine without its cache, which workers cannot share.
_WORKER = os.environ.get("PYTEST_XDIST_WORKER", "gw0")
os.environ["MYPY_CACHE_DIR"] = str(ROOT / ".mypy_cache/tests" / _WORKER)
# CMake reads this, and so does the Makefile of examples/tensorflow_op.
os.environ["LDFLAGS"] = " ".join(QUICK_LINKER)

_SLOW_FIXTURES = {"aten", "built_example", "corpus", "plain_aten", "tf_ops"}
_PATIENT = {"deadline": None, "suppress_health_check": list(hypothesis.HealthCheck)}
hypothesis.settings.register_profile(
    "quick", max_examples=100, derandomize=True, database=None, **_PATIENT
)
hypothesis.settings.register_profile(
    "long", max_examples=5000, derandomize=False, **_PATIENT
)
hypothesis.settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption("--update-goldens", action="store_true")


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Keeps the garbage collector from walking PyTorch and TensorFlow again and again."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if _SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _no_skips_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _no_skips_in_ci((yield))


def _no_skips_in_ci(report):
    is_excused = NO_CORPUS in str(report.longrepr) and not CORPUS.is_dir()
    if report.skipped and os.environ.get("CI") and not is_excused:
        report.outcome, report.longrepr = "failed", f"CI must run it: {report.longrepr}"
        vars(report).pop("wasxfail", None)  # or pytest would not count the failure
    return report


@pytest.fixture(autouse=True)
def _private_cache(tmp_path_factory, monkeypatch):
    # `mktemp` would list every earlier test's folder to find a free number.
    folder = tmp_path_factory.getbasetemp() / "caches" / uuid.uuid4().hex
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder))


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs the command line in `tmp_path`."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        capsys.readouterr()
        try:
            status = main(list(map(str, arguments)))
        except SystemExit as stop:
            status = stop.code
        return Outcome(status, *capsys.readouterr())

    return call


@pytest.fixture
def build(tmp_path):
    """Turns YAML text into its imported module."""

    def call(text, **options):
        path = write(tmp_path / "ops.yaml", text)
        return import_generated(path, tmp_path, **options).ops

    return call


@pytest.fixture
def refusal(cli, tmp_path):
    """What the command line says about YAML that it must refuse."""

    def call(text):
        if isinstance(text, bytes):
            (tmp_path / "ops.yaml").write_bytes(text)
        else:
            write(tmp_path / "ops.yaml", text)
        status, _, message = cli("generate", "ops.yaml", "-o", "out")
        assert status == 2
        assert not (tmp_path / "out").exists()
        return message

    return call


@pytest.fixture(scope="session")
def corpus():
    if not CORPUS.is_dir():
        pytest.skip(NO_CORPUS)
    pytest.importorskip("tensorflow")
    return CORPUS


@pytest.fixture(scope="session")
def imported(tmp_path_factory):
    """Runs `gen-ops import` once for each list of arguments; gives the YAML's folder."""
    folders = {}

    def call(*arguments):
        if arguments not in folders:
            folder = tmp_path_factory.mktemp("imported") / "opdefs"
            assert main(["import", *map(str, arguments), "-o", str(folder)]) == 0
            folders[arguments] = folder
        return folders[arguments]

    return call


@pytest.fixture(scope="session")
def onnx_ops(imported):
    """The newest standard, ML and contrib ops."""
    pytest.importorskip("onnxruntime")
    domains = ["ai.onnx", "ai.onnx.ml", "com.microsoft"]
    folder = imported("onnx", *(f"--domain={domain}" for domain in domains))
    return import_generated(folder, folder.parent, backend="onnx")


@pytest.fixture(scope="session")
def tf_ops(imported):
    """The installed TensorFlow's ops, by engine name."""
    from gen_ops.runtime import wrappers

    pytest.importorskip("tensorflow")
    folder = imported("tensorflow")
    # Without ApiDefs, some ops that differ only in case want one function.
    return wrappers(import_generated(folder, folder.parent, backend="tensorflow"))


@pytest.fixture(scope="session")
def plain_aten(imported):
    pytest.importorskip("torch")
    folder = imported("torch")
    return load_file(folder, folder.parent)


@pytest.fixture(scope="session")
def aten(imported):
    pytest.importorskip("torch")
    folder = imported("torch")
    return import_generated(folder, folder.parent, backend="torch").aten


@pytest.fixture
def lab(tmp_path):
    pytest.importorskip("torch")
    return Lab(tmp_path)


@pytest.fixture(scope="session")
def built_example(tmp_path_factory):
    """The folder of an example that `make` has built, once for all workers. Only read it."""
    shared = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        shared = shared.parent

    def call(name):
        program("g++")
        parent, done = shared / "built examples", shared / f"{name}.done"
        with filelock.FileLock(shared / f"{name}.lock"):
            if not done.exists():
                shutil.rmtree(parent / name, ignore_errors=True)  # of a failed build
                run(program("make"), "CXXFLAGS=-O0", cwd=copy_example(name, parent))
                done.touch()
        return parent / name

    return call
