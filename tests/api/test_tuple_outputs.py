"""`tuple: true` on a list output."""

import typing

import numpy as np
import pytest

from gen_ops.runtime import Graph, Kernels, Tape

SPLIT = """
ops:
  - name: Split
    inputs: [{name: split_dim, type: int32}, {name: value, type: T}]
    outputs: [{name: output, type: T, count: num_split}]
    attrs: [{name: num_split, type: int, minimum: 1}, {name: T, type: type}]
overrides:
  - {name: Split, outputs: [{name: output, tuple: true}]}
"""
PARTS = """
ops:
  - name: Parts
    output_count: false
    outputs:
      - {name: fixed, type: any, variadic: true, tuple: true}
      - {name: loose, type: any, variadic: true}
"""


@pytest.mark.parametrize(
    "engine", ["numpy", pytest.param("tensorflow", marks=pytest.mark.slow)]
)
def test_every_way_to_call_gives_a_tuple(build, engine):
    pytest.importorskip(engine)
    split, x = build(SPLIT, backend=engine).split, np.int32([1, 2])
    assert typing.get_origin(typing.get_type_hints(split)["return"]) is tuple
    with Tape() as tape:
        taped = split(0, x, 2)
    with Graph() as graph:
        recorded = split(0, x, 2)
    results = split(0, x, 2), split(0, x, 2), tape.replay(taped), graph.run(recorded)
    for parts in (taped, *results):
        assert type(parts) is tuple and np.asarray(parts).tolist() == [[1], [2]]


@pytest.mark.parametrize("given", [list, tuple])
def test_it_applies_to_its_own_output_alone(build, given):
    with Kernels() as backend:
        backend.register("Parts")(lambda: (given([1, 2]), given([3])))
        assert build(PARTS).parts() == ((1, 2), [3])


def test_onnx(build):
    pytest.importorskip("onnx")
    from gen_ops.backends.onnx import Model

    text = """
    ops:
      - name: Split
        version: 13
        inputs: [{name: input, type: float32}]
        outputs: [{name: outputs, type: float32, variadic: true, tuple: true}]
    """
    split = build(text, backend="onnx").split
    with Model() as m:
        parts = split(m.input("x", "float32", [4]), output_count=2)
    assert type(parts) is tuple and [part.shape for part in parts] == [(2,), (2,)]
