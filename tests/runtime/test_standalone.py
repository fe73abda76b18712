"""A standalone package has its own runtime, which works with the installed one's backends."""

import sys
import types

import pytest
from helpers import import_generated, write

from gen_ops.runtime import (
    Backend,
    Graph,
    Kernels,
    Node,
    Tape,
    TensorValue,
    decomposition,
    wrappers,
)

OPS = """
ops:
  - name: Pair
    inputs: [{name: x, type: any}]
    outputs: [{name: a, type: any}, {name: b, type: any}]
    attrs: [{name: fill, type: tensor, default: {dtype: int32, shape: [], values: [7]}}]
"""


class Own(Backend):
    def convert(self, value, dtype):
        return [value]

    def execute(self, node):
        assert isinstance(node, Node) and isinstance(node.attrs["fill"], TensorValue)
        return node.inputs[0], node.attrs["fill"].values


@pytest.fixture
def package(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "own_engine", types.SimpleNamespace(backend=Own()))
    path = write(tmp_path / "ops.yaml", OPS)
    return import_generated(
        path, tmp_path, backend="own_engine:backend", standalone=True
    )


def runtime_of(package):
    return package.gen_ops.runtime


def test_as_the_packages_backend(package):
    assert package.ops.pair(1) == package.ops.PairResult([1], (7,))
    assert wrappers(package) == {"Pair": package.ops.pair}


def test_under_the_packages_use(package):
    kernels = Kernels()
    kernels.register(package.ops.pair)(lambda x: (x, x))
    with runtime_of(package).use(kernels) as entered:
        assert package.ops.pair(1) == (1, 1) and entered is kernels
    with runtime_of(package).use(Tape()) as tape:
        assert package.ops.pair(1).a == [1]
    assert tape.counts() == {"Pair": 1}


def test_it_keeps_its_own_active_backend_and_decompositions(package):
    with Graph() as graph:
        assert package.ops.pair(1).a == [1]
    assert graph.nodes == []
    with pytest.raises(TypeError, match=rf"use {package.__name__}\.gen_ops\.runtime$"):
        decomposition(package.ops.pair)
