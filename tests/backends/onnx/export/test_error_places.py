"""An error of `build` or `save` begins with the user's file and line."""

import importlib
import itertools
import re

import numpy as np
import pytest
from helpers import folder_of, import_generated, write

pytest.importorskip("onnx")

from gen_ops.backends.onnx import Model

pytestmark = pytest.mark.filterwarnings("error")

MISTAKES = [
    lambda o, c, m, x: o.add(x, [1, 2], name="sum (of, 'two')"),
    lambda o, c, m, x: x == [1, 2],
    lambda o, c, m, x: c.fused_mat_mul(x, x),
    lambda o, c, m, x: c.gelu(x) + np.ones(2),
    lambda o, c, m, x: m.declare(o.relu(x), "float32", [7]),
    lambda o, c, m, x: m.node("ReduceMax", o.relu(x), axes=[0]),
    lambda o, c, m, x: m.node("Gelu", x, x, domain="com.microsoft"),
]
MISTAKES_OF_THE_MAIN_GRAPH = [
    lambda o, c, m, x: o.reshape(x, [5, -1]),
    lambda o, c, m, x: o.reshape(x, [m.input("n", "int64", []), -1, -1]),
    lambda o, c, m, x: o.reshape(x, [o.shape(x)[2], 6]) @ x,
    lambda o, c, m, x: m.node("Own", x, domain="com.example"),
    lambda o, c, m, x: m.node("Swish", o.identity(x)),
]


@pytest.mark.parametrize(
    ("mistake", "is_nested"),
    [
        *itertools.product(MISTAKES, [False, True]),
        *((m, False) for m in MISTAKES_OF_THE_MAIN_GRAPH),
    ],
)
def test_build_names_the_users_line(ops, contrib, mistake, is_nested, tmp_path):
    with Model() as m:
        x = m.input("x", "float32", [2, 3, 8])

        def function():
            with m.scope("layer 1"):
                return mistake(ops, contrib, m, x)

        y = ops.if_(True, function, function)[0] if is_nested else function()
    place = re.escape(f"{__file__}:{mistake.__code__.co_firstlineno}")
    for finish in (m.build, lambda outputs: m.save(tmp_path / "m.onnx", outputs)):
        with pytest.raises(ValueError, match=rf"{place}\b"):
            finish({"y": y})
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("standalone", [False, True])
def test_build_names_a_line_of_the_users_own_file_in_the_package(
    imported, tmp_path, standalone
):
    folder = imported("onnx", "--opset=21", "--only=Add")
    package = import_generated(folder, tmp_path, backend="onnx", standalone=standalone)
    code = "from . import ai_onnx\ndef wrong(): return ai_onnx.add([1, 2], [1, 2, 3])"
    file = write(folder_of(package) / "layers.py", code)
    importlib.invalidate_caches()
    root = f"{package.__name__}.gen_ops" if standalone else "gen_ops"
    with importlib.import_module(f"{root}.backends.onnx").Model() as m:
        y = importlib.import_module(f"{package.__name__}.layers").wrong()
    with pytest.raises(ValueError, match=f"^{re.escape(str(file))}:2: "):
        m.build({"y": y})
