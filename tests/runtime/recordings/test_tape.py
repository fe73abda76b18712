import numpy as np
import pytest

from gen_ops.runtime import Graph, Kernels, Node, Tape, decompose, decomposition
from gen_ops_lib import array_ops, math_ops, nn_ops


def test_records_what_was_sent_and_what_came_back():
    x = np.float32([-1])
    with Tape() as tape:
        y = nn_ops.leaky_relu(x)
    (node,) = tape.nodes
    assert type(node) is Node and node.inputs[0] is x and node.outputs[0] is y
    assert node.attrs == {"alpha": 0.2, "T": "float32"}
    assert str(tape) == "LeakyRelu = LeakyRelu(float32(1,))"


def test_tapes_nest_over_a_graph():
    with Graph() as graph, Tape() as outer:
        x = math_ops.negative(graph.input("x", "int32"))
        with Tape() as inner:
            math_ops.abs(x)
    assert outer.counts() == graph.counts() == {"Neg": 1, "Abs": 1}
    assert inner.counts() == {"Abs": 1}


def test_replay_with_new_inputs_and_on_another_backend():
    x = np.float32([1, 2])
    with Tape() as tape:
        math_ops.exp(x)
        y = math_ops.add(*array_ops.split(math_ops.multiply(x, 2), 0, 2))
    again = tape.replay(y, [(x, np.float64([3, 4]))])
    assert (again.tolist(), again.dtype) == ([14], np.float64)
    graph = Graph()
    symbolic = tape.replay(y, [(x, graph.input("x", "int32"))], backend=graph)
    assert "Exp" not in graph.counts()
    assert graph.run(symbolic, {"x": [1, 1]}) == [4]
    with pytest.raises(ValueError, match="no call on this tape"):
        tape.replay(y, [(x.copy(), x)])


def test_a_failed_call_is_not_recorded():
    with Tape() as tape, pytest.raises(ValueError):
        math_ops.add([1, 2], [1, 2, 3])
    assert tape.nodes == []


def test_replay_follows_tensors_inside_python_lists():
    x = np.float32([1, 2])
    with Tape() as tape:
        y = math_ops.multiply([[math_ops.sum(x, 0)], [math_ops.max(x, 0)]], 2.0)
    assert tape.replay(y, [(x, np.float32([10, 20]))]).tolist() == [[60], [40]]


def test_replay_follows_a_value_into_a_decomposition(build):
    text = "ops: [{name: Twice, inputs: &a [{name: x, type: float64}], outputs: *a}]"
    twice = build(text, backend="numpy").twice
    decomposition(twice)(lambda x: math_ops.add(x, x))
    values = [1]
    with Tape() as tape, decompose():
        y = twice(values)
    again = tape.replay(y, [(values, [5])])
    assert (again.tolist(), again.dtype) == ([10], np.float64)


def test_a_shared_literal_cannot_be_fed():
    with Tape() as tape:
        y = math_ops.sum(math_ops.add([[1]], 1), 1)
    with pytest.raises(ValueError, match="several places"):
        tape.replay(y, [(1, 0)])


def test_replay_refuses_a_list_of_another_length(build):
    ops = build("""
    ops:
      - name: Rows
        inputs: [{name: x, type: int32}]
        outputs: [{name: rows, type: int32, variadic: true}]
    """)
    x = [[1], [2]]
    with Kernels() as backend, Tape() as tape:
        backend.register("Rows")(lambda x: x)
        rows = ops.rows(x)
        with pytest.raises(ValueError, match="must return 3 tensors for rows, not 2"):
            ops.rows(x, output_count=3)
        with pytest.raises(TypeError, match="must return a list for rows"):
            ops.rows(1)
    with pytest.raises(ValueError, match="gave 2 tensors .* now gives 1"):
        tape.replay(rows, [(x, [[9]])], backend=backend)
