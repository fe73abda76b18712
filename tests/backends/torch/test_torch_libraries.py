"""Every listed library is loaded, in any order, unless a copy of it is loaded already."""

import shutil
from pathlib import Path

import pytest
from helpers import program, python, run, write

import gen_ops

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.slow

SCHEMA = 'STABLE_TORCH_LIBRARY(lab, m) { m.def("twice(int n) -> int"); }'
# Its error message looks like the start of the schema.
KERNEL = """
int64_t run(int64_t n) {
  if (n < 0) throw std::runtime_error("lab::twice(): n is negative");
  return 2 * n;
}
STABLE_TORCH_LIBRARY_IMPL(lab, CompositeExplicitAutograd, m) {
  m.impl("twice", TORCH_BOX(&run));
}
"""
CALL = "import pkg; print(pkg.lab.twice(2))"


@pytest.fixture(scope="module")
def built(tmp_path_factory, imported):
    """A folder with `schema.so`, `kernel.so`, a copy of each, and their `opdefs`."""
    folder, root = tmp_path_factory.mktemp("libraries"), Path(torch.__file__).parent
    for name, body in (("schema", SCHEMA), ("kernel", KERNEL)):
        run(
            *(program("g++"), "-std=c++20", "-shared", "-fPIC", f"-I{root}/include"),
            *(
                "-xc++",
                "-",
                f"-L{root}/lib",
                "-ltorch_cpu",
                "-o",
                folder / f"{name}.so",
            ),
            input=f"#include <stdexcept>\n#include <torch/csrc/stable/library.h>\n{body}",
        )
        shutil.copy(folder / f"{name}.so", folder / f"{name}_copy.so")
    sources = (folder / f"{name}.so" for name in ("kernel", "schema", "schema_copy"))
    shutil.copytree(imported("torch", *sources), folder / "opdefs")
    return folder


@pytest.fixture
def generate(built, tmp_path):
    def call(*names, output="pkg", **options):
        libraries = [str(built / f"{name}.so") for name in names]
        options.update(backend="torch", libraries=libraries)
        gen_ops.generate(built / "opdefs", tmp_path / output, **options)

    return call


@pytest.mark.parametrize(
    "names", ["schema kernel", "kernel schema_copy kernel_copy schema"]
)
def test_any_order_and_any_copies(generate, tmp_path, names):
    generate(*names.split())
    assert python("-c", CALL, cwd=tmp_path) == "4\n"


def test_a_copy_that_was_loaded_in_another_way(generate, built, tmp_path):
    generate("schema", "kernel")
    first = f"import ctypes, torch; ctypes.CDLL({str(built / 'schema_copy.so')!r})"
    assert python("-c", f"{first}; {CALL}", cwd=tmp_path) == "4\n"


def test_two_standalone_packages_with_a_copy_each(generate, tmp_path):
    generate("schema_copy", "kernel_copy", output="other", standalone=True)
    generate("schema", "kernel", standalone=True)
    assert python("-c", f"import other; {CALL}", cwd=tmp_path) == "4\n"


def test_no_other_kernel_runs_in_place_of_a_library_that_fails(generate, tmp_path):
    generate("schema", "kernel", "faster", modules=["tuning"])
    script = """
import pkg
try:
    pkg.lab.twice(2)
except RuntimeError as error:
    print(error)
"""
    write(tmp_path / "tuning.py", "import absent_dependency")
    message = python("-c", script, cwd=tmp_path)
    assert "faster.so does not exist" in message
    assert "the module tuning cannot be imported" in message
