"""Engines that take only tensors, given `scalars` and unions."""

import numpy as np
import pytest

ADD = """
ops:
  - name: %s
    version: 14
    inputs: [{name: x, type: T, scalars: [int]}, {name: y, type: T, scalars: [int, float]}]
    outputs: [{name: z, type: T}]
    attrs: [{name: T, type: type}]
  - name: LeakyRelu
    version: 14
    inputs: [{name: x, type: float32}]
    outputs: [{name: y, type: float32}]
    attrs: [{name: alpha, type: float | none, default: null}]
"""


@pytest.mark.parametrize("engine", ["numpy", "tensorflow"])
def test_engines_that_take_only_tensors_convert_scalars(build, engine):
    pytest.importorskip(engine)
    ops = build(ADD % "AddV2", backend=engine)
    x = ops.add_v2(1, 2)
    for _ in range(2):
        assert repr(np.asarray(ops.add_v2(x, 1))) == "array(4, dtype=int32)"
        with pytest.raises(ValueError, match="does not fit"):
            ops.add_v2(x, 2**40)
        with pytest.raises(TypeError, match="y must be int32 data"):
            ops.add_v2(x, 0.5)
        assert np.asarray(ops.leaky_relu(-10.0)) == -2


def test_onnx_takes_scalars_and_unions(build):
    onnxruntime = pytest.importorskip("onnxruntime")
    from gen_ops.backends.onnx import Model

    ops = build(ADD % "Add", backend="onnx")
    with Model() as m:
        x = ops.add(m.input("x", "float32", []), -101)
        outputs = {"a": ops.leaky_relu(x), "b": ops.leaky_relu(x, alpha=1)}
    session = onnxruntime.InferenceSession(m.build(outputs).SerializeToString())
    assert session.run(None, {"x": np.array(1, "float32")}) == [-1, -100]
