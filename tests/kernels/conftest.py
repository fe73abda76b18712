"""The tests in engines/ also run where gen-ops is absent, on a package built elsewhere."""

import ctypes
import gc
import importlib
import itertools
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent


def pytest_collection_modifyitems(items):
    for item in items:
        if "built_kit" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def build_kit(tmp_path_factory):
    """Builds kit/ once for all workers, and gives the folder that has the package."""
    import filelock

    shared = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        shared = shared.parent

    def call(name, compiler, flags):
        for program in (compiler, "cmake"):
            shutil.which(program) or pytest.skip(f"{program} is not installed")
        folder = shared / f"kit, {name}"
        command = "gen-ops build ops.yaml -o kit --kernels kernels.h --kernels plain.cc"
        variables = {"CXX": compiler, "CXXFLAGS": f"-Wall -Wextra -Werror {flags}"}
        if flags:
            variables["CMAKE_BUILD_TYPE"] = "Debug"
        with filelock.FileLock(f"{folder}.lock"):
            if not (folder / "kit/libkernels.so").exists():
                shutil.copytree(HERE / "kit", folder, dirs_exist_ok=True)
                subprocess.run(
                    [*command.split(), "--no-cache"],
                    cwd=folder,
                    env={**os.environ, **variables},
                    check=True,
                )
        return folder

    return call


@pytest.fixture(scope="session")
def built_kit(request):
    if given := os.environ.get("BUILT_KIT"):
        return Path(given)
    return request.getfixturevalue("build_kit")("optimised", "g++", "")


@pytest.fixture(scope="session")
def load_kit(built_kit):
    sys.path.append(str(built_kit))
    return importlib.import_module


@pytest.fixture
def growth():
    """By how many bytes the C heap grows for each run of an action."""

    class Info(ctypes.Structure):
        _fields_ = (("counts", ctypes.c_size_t * 10),)

    read = ctypes.CDLL(None).mallinfo2
    read.restype = Info

    def used_after(action, runs):
        for _ in range(runs):
            action()
        gc.collect()
        counts = read().counts
        return counts[4] + counts[7]

    def call(action, runs=500):
        # A cache may grow at any one time, and a leak grows every time.
        used = [used_after(action, runs) for _ in range(6)]
        return min(after - before for before, after in itertools.pairwise(used)) / runs

    return call
