import functools

import numpy as np
import pytest
from helpers import import_generated

DOMAINS = "--domain=ai.onnx", "--domain=ai.onnx.ml", "--domain=com.microsoft"


@pytest.fixture(scope="session")
def opset(imported):
    """The package of an opset's ops: those of three domains, or the standard ones named."""
    pytest.importorskip("onnxruntime")

    @functools.cache
    def call(version, *only):
        chosen = [f"--only={name}" for name in only]
        folder = imported("onnx", f"--opset={version}", *(chosen or DOMAINS))
        return import_generated(folder, folder.parent, backend="onnx")

    return call


@pytest.fixture
def ops(opset):
    return opset(21).ai_onnx


@pytest.fixture
def ml(opset):
    return opset(21).ai_onnx_ml


@pytest.fixture
def contrib(opset):
    return opset(21).com_microsoft


@pytest.fixture
def model_of():
    """The model whose output `y` is a function of inputs `x0`, `x1`... like the arrays."""
    from gen_ops.backends.onnx import Model

    def call(function, *arrays):
        with Model() as m:
            inputs = [m.input(f"x{i}", a.dtype, a.shape) for i, a in enumerate(arrays)]
            result = function(*inputs)
        return m.build({"y": result})

    return call


@pytest.fixture
def run():
    """A model's first output, from onnxruntime."""
    onnxruntime = pytest.importorskip("onnxruntime")

    def call(proto, *arrays):
        session = onnxruntime.InferenceSession(proto.SerializeToString())
        names = [info.name for info in proto.graph.input]
        return session.run(None, dict(zip(names, map(np.asarray, arrays))))[0]

    return call


@pytest.fixture
def compute(model_of, run):
    return lambda function, *arrays: run(model_of(function, *arrays), *arrays)
