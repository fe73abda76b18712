"""An import that runs code notices whatever that code depends on."""

from pathlib import Path

import pytest
from helpers import program, run, write

pytest.importorskip("torch")
pytestmark = pytest.mark.slow

SETTINGS = """
[[tool.gen-ops.imports]]
engine = "torch"
modules = ["kernels"]
output = "opdefs"
"""
KERNELS = (
    "import torch\ntorch.library.define('r::f', '(Tensor x, int k=%s) -> Tensor')\n"
)


def default():
    return Path("opdefs/r.yaml").read_text().partition("default: ")[2][:2]


@pytest.fixture(autouse=True)
def _settings(cli):
    write(Path("pyproject.toml"), SETTINGS)


def test_a_module_that_is_saved_while_it_is_imported(cli):
    saving = f"import pathlib\npathlib.Path(__file__).write_text({KERNELS % 30!r})"
    write(Path("kernels.py"), KERNELS % 20 + saving)
    assert cli().status == 0 and default() == "20"
    assert cli().status == 0 and default() == "30"


def test_a_name_that_comes_to_mean_another_file(cli, monkeypatch):
    write(Path("old/kernels.py"), KERNELS % 20)
    monkeypatch.setenv("PYTHONPATH", "old")
    assert cli().status == 0 and default() == "20"
    write(Path("old/kernels/__init__.py"), KERNELS % 30)
    assert cli("--check").status == 1
    write(Path("new/kernels.py"), KERNELS % 40)
    monkeypatch.setenv("PYTHONPATH", "new:old")
    assert cli().status == 0 and default() == "40"


def test_a_library_that_another_links_to(cli):
    def build(file, source, *flags):
        run(
            program("g++"),
            "-shared",
            "-fPIC",
            "-xc",
            "-",
            "-o",
            file,
            *flags,
            input=source,
        )

    build("libinner.so", "int k() { return 20; }")
    outer = "int k(); int outer() { return k(); }"
    build("outer.so", outer, "-L.", "-linner", "-Wl,-rpath,$ORIGIN")
    reading = "import ctypes\nk = ctypes.CDLL('./outer.so').outer()\n"
    write(Path("kernels.py"), reading + KERNELS.replace("Tensor')", "Tensor' % k)"))
    assert cli().status == 0 and default() == "20"
    build("libinner.so", "int k() { return 30; }")
    assert cli().status == 0 and default() == "30"
