"""A model's IR version has all the dtypes that it uses."""

import numpy as np
import pytest

onnx = pytest.importorskip("onnx")

from gen_ops.backends.onnx import Model

pytestmark = pytest.mark.filterwarnings("error")

OWN = """
ops:
  - name: Own
    domain: lab
    outputs: [{name: y, type: float32}]
    attrs: [{name: kind, type: type}]
"""


def graph_of(**fields):
    return onnx.GraphProto(name="g", **fields)


def own(m, **attrs):
    return m.node("Own", domain="lab", **attrs)


def inlined(m, nodes, **fields):
    y = onnx.helper.make_tensor_value_info("y", 1, [2])
    graph = graph_of(node=nodes, output=[y], **fields)
    model = onnx.ModelProto(graph=graph, opset_import=[{"domain": "lab", "version": 1}])
    return m.inline(model, {})["y"]


def own_node(inputs=(), outputs=("y",), **attrs):
    return onnx.helper.make_node("Own", inputs, outputs, domain="lab", **attrs)


def typed(name, tensor):
    return onnx.helper.make_tensor_value_info(name, tensor.data_type, [1])


def sparse(tensor):
    indices = onnx.numpy_helper.from_array(np.int64([0]))
    return onnx.helper.make_sparse_tensor(tensor, indices, [2])


@pytest.mark.parametrize(("dtype", "version"), [("float8_e5m2", 9), ("int4", 10)])
@pytest.mark.parametrize(
    "use",
    [
        lambda m, t: own(m, table=t),
        lambda m, t: own(m, tables=[t]),
        lambda m, t: own(m, table=sparse(t)),
        lambda m, t: own(m, kind=typed("a", t).type),
        lambda m, t: own(m, to=t.data_type),
        lambda m, t: own(m, body=graph_of(initializer=[t])),
        lambda m, t: own(m, bodies=[graph_of(input=[typed("a", t)])]),
        lambda m, t: own(m, body=graph_of(node=[own_node(table=t)])),
        lambda m, t: inlined(m, [own_node(table=t)]),
        lambda m, t: inlined(m, [own_node(["t"])], initializer=[t]),
        lambda m, t: inlined(m, [own_node([], "ya")], value_info=[typed("a", t)]),
    ],
)
def test_the_ir_version_covers_a_dtype_wherever_it_is(use, dtype, version):
    m, tensor = Model(), onnx.numpy_helper.from_array(np.ones(1, dtype), "t")
    y = m.declare(use(m, tensor), "float32", [2])
    assert m.build({"y": y}).ir_version == version


def test_the_ir_version_covers_a_wrappers_dtype_attr(build):
    with Model() as m:
        y = m.declare(build(OWN, backend="onnx").own("int4"), "float32", [1])
    assert m.build({"y": y}).ir_version == 10
