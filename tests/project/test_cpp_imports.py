"""A C++ import in the settings is repeated when a header changes, and only then."""

from pathlib import Path

import pytest
from helpers import write

SETTINGS = """
[tool.gen-ops]
paths = ["opdefs"]
output = "lab.py"
backend = "torch"
style = "plain"

[[tool.gen-ops.imports]]
engine = "torch"
sources = ["csrc/ops.cpp"]
defines = ["NS=lab"]
undefines = ["ROCM"]
include-dirs = ["include"]
output = "opdefs"
"""
SOURCE = """
#include "arguments.h"
#ifndef EXTRA
#define EXTRA ""
#endif
TORCH_LIBRARY(NS, m) {
  // Does little.
  m.def("f(Tensor x" EXTRA ") -> ()");
#ifdef ROCM
  m.def("g() -> ()");
#endif
}
"""


@pytest.fixture(autouse=True)
def _project(cli):
    write(Path("pyproject.toml"), SETTINGS)
    write(Path("csrc/ops.cpp"), SOURCE)
    write(Path("include/arguments.h"), '#define EXTRA ", int first"')
    write(Path("include/unused.h"), "")


def test_a_header_that_changes_appears_or_goes(cli):
    def order():
        assert cli("--check").status == 1 and cli().status == 0
        assert cli("--check").status == 0
        return Path("opdefs/lab.yaml").read_text().split("order: ")[1].splitlines()[0]

    assert order() == "(x, first)"
    assert "Does little." in Path("lab.py").read_text()
    write(Path("include/arguments.h"), '#define EXTRA ", int second"')
    assert order() == "(x, second)"
    write(Path("csrc/arguments.h"), '#define EXTRA ", int nearer"')
    assert order() == "(x, nearer)"
    Path("csrc/arguments.h").unlink()
    Path("include/arguments.h").unlink()
    assert order() == "(x)"


def test_a_cached_import_is_skipped_and_still_lists_its_headers(cli, monkeypatch):
    assert cli("--depfile", "first.d").status == 0
    write(Path("include/unused.h"), "// changed")
    monkeypatch.delattr("gen_ops.project.imports.run_importer")
    assert cli("--depfile", "second.d").status == 0
    listed = Path("second.d").read_text()
    assert "include/arguments.h" in Path("first.d").read_text()
    assert "csrc/ops.cpp" in listed and "include/arguments.h" in listed
    assert "unused.h" not in listed and "csrc/arguments.h" not in listed
