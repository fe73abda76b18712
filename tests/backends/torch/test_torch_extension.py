"""examples/torch_op, and how a package loads what registers its ops."""

import inspect
import shutil
import sys
import zipfile

import pytest
from helpers import python, run, write
from torch_files import load_file

import gen_ops

pytest.importorskip("torch")

pytestmark = pytest.mark.slow

PRINTED = "[2.0, -4.0, 0.0]\n-2.0 2.0\n"
CALL = "import torch; print(signals.amplify(torch.ones(1)).item())"
CUSTOM_OP = """
import torch
import torch._dynamo  # which registers ops of PyTorch's own

@torch.library.custom_op("studio::fade", mutates_args=["x"])
def fade(x: torch.Tensor, by: float = 0.5, dtype: torch.dtype = torch.int8) -> None:
    '''Fades ``x``:
    - slowly

    Args:
        by (float): How much is left.

    Returns:
        None
    '''
    assert dtype is torch.int8
    x.mul_(by)
"""


@pytest.fixture(scope="module")
def example(built_example, tmp_path_factory):
    folder = tmp_path_factory.mktemp("example") / "torch_op"
    return shutil.copytree(built_example("torch_op"), folder)


@pytest.fixture(scope="module")
def package(example, tmp_path_factory):
    """The folder of the same `signal_ops` as a standalone package of the default style."""
    folder = tmp_path_factory.mktemp("package")
    options = {"backend": "torch", "libraries": ["kernels.so"], "standalone": True}
    gen_ops.generate(example / "opdefs", folder / "signal_ops", cache=False, **options)
    shutil.copy(example / "signal_ops/kernels.so", folder / "signal_ops")
    return folder


def test_the_example_runs_and_is_documented(example):
    assert python("main.py", cwd=example) == PRINTED
    code = (example / "signal_ops/signals.py").read_text()
    assert "from_: The first sample to mute." in code
    assert "Writes to `x`." in code


def test_its_wheel_works_and_compiles_without_gen_ops(example, tmp_path):
    python("-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=example)
    (built,) = tmp_path.glob("*.whl")
    assert not built.name.endswith("-any.whl")
    with zipfile.ZipFile(built) as wheel:
        wheel.extractall(tmp_path)
    script = f"""
import sys
sys.modules["gen_ops"] = None
{(example / "main.py").read_text()}
def muted(x):
    y = signals.amplify(x, gain=3)
    signals.mute(y, to=1)
    return y
print(torch.compile(muted, backend="aot_eager", fullgraph=True)(torch.ones(2)).tolist())
"""
    assert python("-c", script, cwd=tmp_path) == PRINTED + "[0.0, 3.0]\n"


def test_a_standalone_package_compiles_without_gen_ops(package):
    script = """
import sys, torch
sys.modules["gen_ops"] = None
from signal_ops import signals
louder = torch.compile(lambda x: signals.amplify(x), backend="eager", fullgraph=True)
print(louder(torch.ones(1)).item())
"""
    assert python("-c", script, cwd=package) == "2.0\n"


def test_importing_the_package_loads_its_library(package):
    script = "import signal_ops, torch; print(torch.ops.signals.span.overloads())"
    assert python("-c", script, cwd=package) == "['default']\n"


def test_a_second_copy_of_the_library_is_not_loaded(package, tmp_path):
    copy = shutil.copy(package / "signal_ops/kernels.so", tmp_path)
    script = f"import torch; torch.ops.load_library({str(copy)!r})\n"
    script += f"from signal_ops import signals; {CALL}"
    assert python("-c", script, cwd=package) == "2.0\n"


def test_a_package_for_another_backend_loads_no_second_copy(example, package, tmp_path):
    copy = shutil.copy(package / "signal_ops/kernels.so", tmp_path)
    options = "-o", "other", "--backend", "numpy", "--library", copy
    run("gen-ops", "generate", example / "opdefs", *options, cwd=tmp_path)
    script = f"import sys; sys.path.append({str(package)!r}); import signal_ops\n"
    script += "from other import signals; from gen_ops.runtime import use\n"
    script += f"with use('torch'): {CALL}"
    assert python("-c", script, cwd=tmp_path) == "2.0\n"


def test_another_librarys_ops_in_the_namespace_do_not_keep_it_from_loading(package):
    script = "import torch; other = torch.library.Library('signals', 'FRAGMENT')\n"
    script += "other.define('pan(Tensor x) -> Tensor')\n"
    script += f"from signal_ops import signals; {CALL}"
    assert python("-c", script, cwd=package) == "2.0\n"


def test_a_missing_library_is_named_and_tried_again(package, tmp_path):
    shutil.copytree(package / "signal_ops", tmp_path / "signal_ops")
    (tmp_path / "signal_ops/kernels.so").rename(tmp_path / "later.so")
    script = f"""
import os, torch
from signal_ops import signals
try:
    signals.span(torch.ones(1))
except RuntimeError as error:
    print(error)
os.rename("later.so", "signal_ops/kernels.so")
{CALL}
"""
    printed = python("-c", script, cwd=tmp_path)
    assert "signal_ops/kernels.so does not exist" in printed
    assert printed.endswith("\n2.0\n")


def test_a_library_that_aborts_the_import_is_named(example, cli, tmp_path):
    first = example / "signal_ops/kernels.so"
    (tmp_path / "twin.so").write_bytes(first.read_bytes() + b"another build")
    status, _, message = cli("import", "torch", first, "twin.so", "-o", "opdefs")
    assert status == 2 and "crashed while loading twin.so" in message
    assert "Only a single TORCH_LIBRARY" in message


def test_a_custom_op_comes_through_its_module(cli, tmp_path):
    write(tmp_path / "effects.py", CUSTOM_OP)
    assert cli("import", "torch", "--module", "effects", "-o", "opdefs").status == 0
    assert [path.name for path in (tmp_path / "opdefs").iterdir()] == ["studio.yaml"]
    generate = "generate", "opdefs", "-o", "made", "--module", "effects", "--backend"
    assert cli(*generate, "numpy").status == 0
    assert cli(*generate, "torch").status == 0
    script = (
        "import made, torch; x = torch.ones(1); made.studio.fade(x); print(x.item())"
    )
    assert run(sys.executable, "-c", script, cwd=tmp_path) == "0.5\n"


def test_a_custom_ops_docstring_becomes_its_docs(cli, tmp_path):
    write(tmp_path / "effects.py", CUSTOM_OP)
    assert cli("import", "torch", "--module", "effects", "-o", "opdefs").status == 0
    renaming = "overrides: [{name: fade, inputs: [{name: x, rename_to: signal}]}]"
    write(tmp_path / "opdefs/own.yaml", renaming)
    docstring = inspect.getdoc(load_file(tmp_path / "opdefs", tmp_path).fade)
    assert docstring == (
        "Fades ``signal``:\n- slowly\n\nWrites to `signal`.\n\nArgs:\n    by: How much is left."
    )
