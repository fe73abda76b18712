"""A package's libraries and modules are loaded by its backend, whichever that is."""

import sys
import types

import pytest
from helpers import program, run, write

from gen_ops.runtime import Kernels

OPS = "ops: [{name: Count, outputs: [{name: n, type: any}]}]"


class Loading(Kernels):
    """Each library is a text file that names the one that it needs, if any."""

    def __init__(self):
        super().__init__()
        self.loaded = []
        self.register("Count")(lambda: len(self.loaded))

    def load_library(self, path):
        with open(path) as file:
            name, *needed = file.read().split()
        if not set(needed) <= set(self.loaded):
            raise OSError(f"it needs {needed[0]}")
        self.loaded.append(name)


@pytest.fixture
def package_for(build, monkeypatch):
    def call(backend, **options):
        engine = types.SimpleNamespace(backend=backend)
        monkeypatch.setitem(sys.modules, "own_engine", engine)
        return build(OPS, backend="own_engine:backend", **options)

    return call


def test_a_library_may_need_a_later_one(package_for, tmp_path):
    texts = "top middle", "middle bottom", "bottom"
    files = [str(write(tmp_path / f"{text.split()[0]}.so", text)) for text in texts]
    backend = Loading()
    ops = package_for(backend, libraries=files)
    assert backend.loaded == ["bottom", "middle", "top"]
    assert ops.count() == ops.count() == 3


def test_calls_are_refused_until_everything_is_loaded(
    package_for, tmp_path, monkeypatch
):
    library = write(tmp_path / "top.so", "top bottom")
    ops = package_for(Loading(), libraries=[str(library)], modules=["late_module"])
    with pytest.raises(OSError, match="top.so cannot be loaded: it needs bottom; the"):
        ops.count()
    write(library, "top")
    with pytest.raises(OSError, match=r"count\(\): the module late_module cannot be"):
        ops.count()
    monkeypatch.setitem(sys.modules, "late_module", types.ModuleType("late_module"))
    assert ops.count() == 1


def test_by_default_a_library_is_loaded_into_the_process(package_for, tmp_path):
    mark, library = tmp_path / "loaded", tmp_path / "marking.so"
    source = f'#include <stdio.h>\nint marked = fclose(fopen("{mark}", "w"));'
    run(program("g++"), "-shared", "-fPIC", "-xc++", "-", "-o", library, input=source)
    package_for(Kernels(), libraries=[str(library)])
    assert mark.exists()
