"""`gen-ops build`, its messages, and the other ways to build a package of kernels."""

import os
import shutil
import sys
import zipfile

import pytest
from helpers import assert_lints_clean, program, python, run, write

pytestmark = pytest.mark.slow

OPS = """
ops:
  - name: scale
    inputs: [{name: x, type: T, shape: [n]}]
    outputs: [{name: y, type: T, shape: [n]}]
    attrs:
      - {name: T, type: type, allowed: [float32, float64]}
      - {name: by, type: float, default: 2}
"""
DECLARATION = "void scale(Context& context, In<T> x, double by, Out<T> y);"
KERNELS = """
#include <gen_ops/kernel.h>
namespace lab {
using namespace gen_ops;
double offset();
template <class T> void scale(Context&, In<T> x, double by, Out<T> y) {
  for (int64_t i = 0; i < x.size(); ++i) y[i] = x[i] * by + offset();
}
}
"""
OFFSET = "namespace lab { double offset() { return 1; } }"
CALL = "import lab.jax; print(lab.jax.scale(3.0 * lab.jax.jax.numpy.ones(1)))"
BUILD = "build", "ops.yaml", "-o", "lab", "--kernels", "kernels.h"


@pytest.fixture(autouse=True)
def _project(tmp_path, monkeypatch):
    program("g++"), program("cmake"), pytest.importorskip("jax")
    monkeypatch.setenv("CMAKE_BUILD_TYPE", "None")  # no optimising, which is quicker
    for name, text in {
        "ops.yaml": OPS,
        "kernels.h": KERNELS,
        "offset.cc": OFFSET,
    }.items():
        write(tmp_path / name, text)


def import_error(folder, code="import lab; lab.library_path()"):
    script = f"try:\n  {code}\nexcept ImportError as error:\n  print(error)"
    return python("-c", script, cwd=folder)


def test_a_project_through_its_life(cli, tmp_path):
    library, build = tmp_path / "lab/libkernels.so", (*BUILD, "--kernels", "offset.cc")
    assert cli("generate", *build[1:]).status == 0
    assert "are not built; run `gen-ops build`" in import_error(tmp_path)

    first = cli(*build)
    assert (
        first.out.endswith("lab/libkernels.so: compiled\n") and "compiling" in first.err
    )
    assert python("-c", CALL, cwd=tmp_path) == "[7.]\n"
    stamp = library.stat().st_mtime_ns
    assert cli(*build).out.endswith("up to date\n")
    assert cli(*build, "--check").status == 0
    write(tmp_path / "offset.cc", OFFSET.replace("1", "2"))
    assert cli(*build, "--check").status == 1

    write(tmp_path / "offset.cc", "namespace lab { double offset(int) { return 1; } }")
    assert "Define a template in a header" in cli(*build).err
    assert library.stat().st_mtime_ns == stamp and import_error(tmp_path) == ""

    write(tmp_path / "offset.cc", OFFSET.replace("1", "10"))
    os.utime(tmp_path / "offset.cc", (1, 1))  # as unpacking an archive may leave it
    assert cli(*build).status == 0
    assert python("-c", CALL, cwd=tmp_path) == "[16.]\n"

    write(tmp_path / "ops.yaml", OPS + "    summary: Only Python sees this.")
    assert cli("generate", *build[1:]).status == 0 and import_error(tmp_path) == ""
    write(tmp_path / "ops.yaml", OPS + "    checks: [n > 1]")
    assert cli("generate", *build[1:]).status == 0
    assert "built from other definitions; run" in import_error(
        tmp_path, "import lab.jax"
    )
    library.write_text("not a library")
    assert "cannot be loaded" in import_error(tmp_path)


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        (KERNELS, ""),
        ("void scale", "void other"),
        ("namespace lab", "namespace other"),
        ("double by", "float by"),
        ("double by, Out<T> y", "Out<T> y, double by"),
        ("template <class T> void", "using T = float; void"),
        (
            "void scale",
            "[[nodiscard]] auto scale(Context&, In<T>, double, Out<T>) -> int;\ntemplate <class T> void other",
        ),
    ],
    ids=range(7),
)
def test_a_wrong_kernel_gives_one_short_error(cli, tmp_path, compiler, right, wrong):
    write(tmp_path / "kernels.h", KERNELS.replace(right, wrong))
    assert cli("generate", *BUILD[1:]).status == 0
    command = (
        f"{program(compiler)} -std=c++17 -fsyntax-only -Ilab/cpp lab/cpp/table.cc 2>&1"
    )
    errors = run("sh", "-c", command, status=1)
    assert errors.count("error:") == 1 and len(errors.splitlines()) < 8, errors
    assert "the op scale needs this kernel in the namespace lab" in errors
    assert f"template <class T> {DECLARATION}" in errors


def test_a_kernel_may_take_references(cli, tmp_path):
    text = KERNELS.replace(
        "In<T> x, double by, Out<T> y", "const In<T>& x, const double& by, Out<T>& y"
    )
    write(tmp_path / "kernels.h", text)
    assert cli("generate", *BUILD[1:]).status == 0
    for compiler in map(program, ["g++", "clang++"]):
        run(compiler, "-std=c++17", "-fsyntax-only", "-Ilab/cpp", "lab/cpp/table.cc")


def test_build_and_show_print_the_declaration(cli, tmp_path):
    write(tmp_path / "kernels.h", "")
    status, _, errors = cli(*BUILD)
    assert status == 2 and "do not compile" in errors and DECLARATION in errors
    assert len(errors.splitlines()) < 12 and "-fPIC" not in errors
    assert f"template <class T>\n{DECLARATION}" in cli("show", "scale", "ops.yaml").out


def test_a_missing_tool_says_what_to_run(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("CXX", "absent++")
    assert "CXX names absent++, which is not installed; run `apt" in cli(*BUILD).err
    monkeypatch.delenv("CXX")
    (tmp_path / "bin").mkdir()
    monkeypatch.setattr("sysconfig.get_path", lambda name: str(tmp_path / "bin"))
    tools = {name: program(name) for name in ("cmake", "make")}
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    assert "needs CMake; run `pip install cmake`" in cli(*BUILD).err
    for name, path in tools.items():
        (tmp_path / "bin" / name).symlink_to(path)
    assert "a C++17 compiler, and none is installed" in cli(*BUILD).err


def test_paths_stay_text(cli, tmp_path):
    folder = tmp_path / "my ${HOME} @é@ (new) #1"
    folder.mkdir()
    files = [
        shutil.move(tmp_path / name, folder) for name in ("kernels.h", "offset.cc")
    ]
    outcome = cli(*BUILD[:3], "a b/lab", *(f"--kernels={file}" for file in files))
    assert outcome.status == 0, outcome.err
    assert python("-c", CALL, cwd=tmp_path / "a b") == "[7.]\n"


OWN_CMAKE = """
cmake_minimum_required(VERSION 3.20)
project(mine CXX)
add_library(offset STATIC offset.cc)
set_target_properties(offset PROPERTIES POSITION_INDEPENDENT_CODE ON)
add_subdirectory(mine/lab)
target_link_libraries(lab PRIVATE offset)
"""
OWN_PROJECT = """
[build-system]
requires = ["scikit-build-core"]
build-backend = "scikit_build_core.build"
[project]
name = "mine"
version = "1"
[tool.scikit-build]
wheel.py-api = "py3"
cmake.build-type = "None"
"""


def test_add_subdirectory_and_scikit_build_core(cli, tmp_path):
    write(tmp_path / "CMakeLists.txt", OWN_CMAKE)
    write(tmp_path / "pyproject.toml", OWN_PROJECT)
    write(tmp_path / "mine/__init__.py", "")
    assert (
        cli("generate", "ops.yaml", "-o", "mine/lab", "--kernels", "kernels.h").status
        == 0
    )
    call = CALL.replace("lab.jax", "mine.lab.jax")
    run("cmake", "-B", "build")
    run("cmake", "--build", "build", "--parallel", "2")
    assert python("-c", call, cwd=tmp_path) == "[7.]\n"

    # The wheel must have its own library, and not the one that now lies in the package.
    write(tmp_path / "offset.cc", OFFSET.replace("1", "2"))
    python("-m", "build", "--wheel", "--no-isolation")
    (wheel,) = (tmp_path / "dist").glob("mine-1-py3-none-linux_*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "installed")
    assert python("-c", call, cwd=tmp_path / "installed") == "[8.]\n"
    assert python("-c", call, cwd=tmp_path) == "[7.]\n"


def test_the_package_passes_linters_and_states_its_licence(built_kit, tmp_path):
    package = shutil.copytree(built_kit / "kit", tmp_path / "kit")
    assert_lints_clean(package)
    for file in (*package.glob("_support/*.py"), *package.glob("cpp/gen_ops/**/*.*")):
        assert "SPDX-License-Identifier: Apache-2.0" in file.read_text("utf-8")
    code = "import kit, sys; kit.library_path(); print(*sys.modules)"
    loaded = set(run(sys.executable, "-c", code, cwd=tmp_path).split())
    assert not loaded & {"gen_ops", "numpy", "torch", "jax", "tensorflow"}


COMPILED_GRADIENT = """
import torch, lab.torch
x = torch.ones(1, requires_grad=True)
torch.compile(lambda x: lab.torch.scale(x, by=5.0).sum())(x).backward()
print(x.grad.item())
"""


def test_pytorchs_cache_does_not_keep_an_old_gradient(cli, tmp_path, monkeypatch):
    pytest.importorskip("torch")
    monkeypatch.setenv("TORCHINDUCTOR_CACHE_DIR", str(tmp_path / "cache"))
    write(
        tmp_path / "kernels.h",
        KERNELS
        + "namespace lab { inline void same(Context&, In<float> x, Out<float> y) { y[0] = x[0]; } }",
    )
    same = "\n  - {name: same, inputs: [{name: x, type: float}], outputs: [{name: y, type: float, like: x}]}"
    for call, wanted in ("same(grad(y))", "1.0\n"), ("scale(grad(y), by)", "6.0\n"):
        write(tmp_path / "ops.yaml", f"{OPS}    gradient: x = {call}{same}")
        assert cli(*BUILD, "--kernels", "offset.cc").status == 0
        assert python("-c", COMPILED_GRADIENT, cwd=tmp_path) == wanted
