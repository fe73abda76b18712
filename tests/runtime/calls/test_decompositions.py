import pytest

from gen_ops.runtime import Graph, Kernels, decompose, decomposition
from gen_ops_lib import math_ops


@pytest.fixture
def ops(build):
    text = """
    ops:
      - &scale
        name: Scale
        inputs: [{name: in, type: T}]
        outputs: [{name: out, type: T}]
        attrs: [{name: T, type: type}, {name: lambda, type: float, default: 2}]
      - {<<: *scale, name: Other}
    """
    return build(text, backend="numpy")


def test_stands_in_where_the_backend_lacks_the_op(ops):
    decomposition(ops.scale)(lambda in_, lambda_: math_ops.multiply(in_, lambda_))
    assert ops.scale(3.0) == 6
    with Kernels() as backend:
        backend.register("Scale")(lambda x: "native")
        assert ops.scale(3.0) == "native"
    with Graph() as graph:
        y = ops.scale(3.0, lambda_=3)
        with decompose(ops.scale):
            ops.scale(3.0)
    assert [node.op for node in graph.nodes] == ["Scale", "Mul"]
    assert graph.run(y) == 9


def test_its_signature_is_checked_at_once(ops):
    with pytest.raises(TypeError, match=r"must take \(in_, lambda_\), not \(x\)"):
        decomposition(ops.scale)(lambda x: x)
    with pytest.raises(ValueError, match="has no decomposition"):
        decompose(ops.scale)


def test_a_cycle_is_named(ops):
    decomposition(ops.scale)(ops.other)
    decomposition(ops.other)(ops.scale)
    with pytest.raises(RuntimeError, match="cycle: Scale -> Other -> Scale"):
        ops.scale(1.0)


def test_a_request_reaches_backends_entered_inside_it(ops):
    decomposition(ops.scale)(lambda in_, lambda_: math_ops.multiply(in_, lambda_))
    with decompose(ops.scale), Graph() as graph:
        ops.scale(3.0)
        ops.other(3.0)
    assert [node.op for node in graph.nodes] == ["Mul", "Other"]
