"""A recording is unaffected by aliases and later changes, and a run frees what it can."""

import contextvars
import copy
import pickle
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gen_ops.runtime import (
    Graph,
    Kernels,
    NodeBuilder,
    Tape,
    decompose,
    decomposition,
    use,
)
from gen_ops_lib import array_ops, math_ops, nn_ops


def test_replay_when_an_op_returns_its_input():
    x = np.float32(3)[...]
    with Tape() as tape:
        same = math_ops.add_n([x])
        y = math_ops.multiply(same, x)
    assert tape.replay(y, [(same, np.float32(10))], constants=[x]) == 30
    assert tape.replay(y, [(x, np.float32(10))]) == 100


def test_an_alias_that_cannot_be_told_apart_is_refused_where_it_matters():
    with Kernels() as backend, Tape() as tape:
        backend.register("Abs")(lambda x: x if x > 0 else -x)
        backend.register("Mul")(lambda x, y: x * y)
        x = 1.5
        y = math_ops.multiply(math_ops.abs(x), x)
    assert tape.replay(y, [(x, 2.0)], backend) == 4
    with pytest.raises(ValueError, match="may or may not have meant"):
        tape.replay(y, [(x, -2.0)], backend)


def test_writes_are_replayed(build):
    text = "ops: [{name: Bump, inputs: &x [{name: x, type: float32, ref: true}], outputs: *x}]"
    bump, backend, x = build(text).bump, Kernels(), np.float32([0])
    backend.register("Bump")(lambda x: np.add(x, 1, out=x))
    backend.register("Neg")(lambda x: -x)
    with use(backend), Tape() as tape:
        assert bump(x) is x
        y = math_ops.negative(x)
    assert tape.replay(y, [(x, np.float32([5]))], backend) == -6


def test_a_tape_keeps_the_values_it_was_given():
    x, weights, data = np.float32([0, 0]), [[1.0, 2.0]], np.float32([10, 10])
    with Tape() as tape:
        y = math_ops.add(x, weights)
        weights[0][0] = 5.0
        y = math_ops.add(math_ops.add(y, weights), array_ops.constant(data))
    listing = str(tape)
    weights[0][0] = data[0] = 99.0
    again = tape.replay(y, [(x, x.copy())], constants=[data])
    assert again.tolist() == [[16, 14]] and str(tape) == listing
    again = tape.replay(y, [(weights, [0.0, 1.0])], constants=[x, data])
    assert again.tolist() == [10, 12]


def test_a_tape_keeps_an_array_that_its_engine_converted():
    pytest.importorskip("tensorflow")
    data = np.float32([1])
    with use("tensorflow"), Tape() as tape:
        y = math_ops.negative(data)
    data[0] = 9
    assert tape.replay(y, backend="numpy") == -1


def test_changing_a_returned_list_leaves_the_record_alone():
    for recording in (Graph(), Tape()):
        with recording:
            array_ops.split([1, 2], 0, 2).clear()
        assert len(recording.nodes[0].outputs[0]) == 2


def test_a_graph_keeps_its_constants_and_tensor_attrs():
    data = np.float32([1, 2])
    with Graph() as g:
        outputs = [array_ops.reshape(data, [2]), array_ops.constant(data)]
    data[0] = 9
    for _ in range(2):
        results = g.run(outputs)
        assert [result.tolist() for result in results] == [[1, 2], [1, 2]]
        results[0][0] = 7


def test_replay_keeps_dtypes_that_the_caller_fixed():
    x = np.float64([1])
    with Tape() as tape:
        y = NodeBuilder(math_ops.negative).Input(0.1).Attr("T", "float64").Finalize()
        z = math_ops.negative(x)
    again = tape.replay([y, z], [(x, [0.1])])
    assert [value.tolist() for value in again] == [-0.1, [-0.1]]


@pytest.mark.parametrize(
    "twin", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_recordings_can_be_copied_and_pickled(build, twin):
    ops = build(
        "ops: [{name: Own, inputs: &x [{name: x, type: float32}], outputs: *x}]",
        backend="numpy",
    )
    decomposition(ops.own)(lambda x: math_ops.add(x, [1, 1]))
    with Graph() as g:
        y = ops.own(nn_ops.top_k(g.input("x", "float32"), 2).values)
        for _ in range(2000):
            y = math_ops.negative(y)
    g, y = twin((g, y))
    assert g.run([y, g.nodes[0]], {"x": [-1, 1]})[0].tolist() == [2, 0]
    x = np.float32([1, 2])
    with Tape() as tape, decompose():
        y = ops.own(x)
    tape, x, y = twin((tape, x, y))
    assert tape.replay(y, [(x, x * 2)]).tolist() == [3, 5]


def peak_of(function):
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_a_run_frees_what_it_no_longer_needs():
    def chain(y):
        for _ in range(200):
            y = array_ops.split(math_ops.negative(y), 0, 1)[0]
        return y

    small, large = np.zeros(1, "float32"), np.zeros(2**18, "float32")
    with Graph() as g:
        y = chain(g.input("x", "float32"))
    assert peak_of(lambda: g.run(y, {"x": large})) < 10 * large.nbytes
    with Tape() as tape:
        z = chain(small)
    assert peak_of(lambda: tape.replay(z, [(small, large)])) < 10 * large.nbytes


def test_closing_a_generator_ends_only_its_own_blocks():
    def suspended(graph):
        with use("numpy"), graph.scope("old"):
            yield

    with Graph() as g:
        generator = suspended(g)
        next(generator)
        with Graph() as inner, g.device("cpu"):
            generator.close()
            math_ops.negative(1)
            with g:
                math_ops.negative(1)
        math_ops.abs(1)
        elsewhere = suspended(g)
        contextvars.Context().run(next, elsewhere)
        elsewhere.close()
        math_ops.exp(1)
    assert inner.counts() == {"Neg": 1} and math_ops.negative(1) == -1
    assert [(n.name, n.device) for n in g.nodes] == [
        ("Neg", "cpu"),
        ("Abs", None),
        ("Exp", None),
    ]


def test_misuse_is_named():
    x = np.float32([1, 2])
    with Tape() as tape:
        y = math_ops.negative(x)
    for feeds in ((x, x), {1: 2}, [(x,)], 5):
        with pytest.raises(TypeError, match="list of pairs"):
            tape.replay(y, feeds)
    with Graph() as g:
        y = math_ops.negative(1)
    with pytest.raises(TypeError, match="must be a dict"):
        g.run(y, [(y, 1)])
    with pytest.raises(TypeError, match="feed one of its outputs"):
        g.run(y, {y.node: 1})


STEPS = [
    lambda a, b: math_ops.add(a, b),
    lambda a, b: math_ops.maximum(a, [1, -1]),
    lambda a, b: math_ops.add_n([a]),
    lambda a, b: array_ops.concat(array_ops.split(a, 0, 2)[::-1], 0),
    lambda a, b: array_ops.ensure_shape(a, [2]),
    lambda a, b: math_ops.subtract(array_ops.stack([math_ops.max(a, 0), 1]), b),
]
programs = st.lists(
    st.tuples(st.sampled_from(STEPS), st.integers(0), st.integers(0)), max_size=8
)
vectors = st.lists(st.integers(-9, 9), min_size=2, max_size=2)


def compute(program, *values):
    values = list(values)
    for step, first, second in [(STEPS[0], 0, 1), *program]:
        values.append(step(values[first % len(values)], values[second % len(values)]))
    return values[-2:]


@pytest.mark.slow
@given(programs, vectors, vectors, st.sampled_from(["float32", "int64"]))
def test_replay_and_run_agree_with_running_again(program, first, second, dtype):
    old, new = [np.float32([1, 2]), np.float32([3, 4])], np.array(
        [first, second], dtype
    )
    wanted = repr(compute(program, *new))
    with Tape() as tape:
        outputs = compute(program, *old)
    assert repr(tape.replay(outputs, zip(old, new))) == wanted
    with Graph() as g:
        outputs = compute(program, g.input("a", dtype), g.input("b", dtype))
    assert repr(g.run(outputs, dict(zip("ab", new)))) == wanted
