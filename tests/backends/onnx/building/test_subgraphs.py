import numpy as np
import pytest

onnx = pytest.importorskip("onnx")

from onnx.parser import parse_graph

from gen_ops.backends.onnx import Model


def test_a_literal_takes_the_other_branchs_dtype(ops, compute):
    def first(x):
        return ops.if_(ops.less(x, 0), lambda: 0, lambda: ops.neg(x))[0]

    def second(x):
        return ops.if_(False, lambda: x, lambda: 0.1)[0]

    ready = parse_graph("g () => (double z) { z = Constant <value = double {2}> () }")
    assert compute(first, np.int64(-3)) == 0
    assert compute(second, np.float64(1)).tolist() == 0.1
    assert compute(lambda: ops.if_(False, lambda: 1, lambda: 0.5)[0]) == 0.5
    assert compute(lambda: ops.if_(False, ready, lambda: 0.1)[0]).tolist() == 0.1


@pytest.mark.parametrize("literal", [0.5, True, "a", 300])
def test_a_literal_that_the_other_branch_would_change_is_refused(ops, literal):
    with Model() as m:
        x = m.input("x", "int8", [])
        with pytest.raises((TypeError, ValueError), match="else_branch must be int8"):
            ops.if_(True, lambda: x, lambda: literal)


def test_a_literal_takes_the_carried_values_dtype(ops, compute):
    def loop(x):
        return ops.loop(1, True, [x], lambda i, go, y: (True, 0.1))[0]

    def scan(x):
        return ops.scan([x, [1, 2]], lambda y, item: (0.1, 7), num_scan_inputs=1)[0]

    assert compute(loop, np.float64(1)).tolist() == 0.1
    assert compute(scan, np.float64(1)).tolist() == 0.1


def test_a_loop_may_carry_nothing(ops, compute):
    got = compute(lambda: ops.loop(3, None, [], lambda i, go: (go, i))[0])
    assert got.tolist() == [0, 1, 2]


def test_a_loop_condition_may_have_one_element(ops, compute):
    def doubled(x, condition):
        def body(i, go, y):
            return ops.less(y, 4.0), ops.add(y, y)

        return ops.loop(None, condition, [x], body)[0]

    x = np.float32([1])
    assert compute(lambda x: doubled(x, ops.less(x, 4.0)), x).tolist() == [8]
    assert compute(lambda x: doubled(x, [True]), x).tolist() == [8]
    assert compute(doubled, x, np.array([False])).tolist() == [1]
    with pytest.raises(ValueError, match="not valid"):
        compute(lambda x: doubled(x, ops.less(x, 4.0)), np.float32([1, 2]))


def adding(first, second):
    return parse_graph(f'g () => (float[1] z) {{ z = Add("{first}", "{second}") }}')


@pytest.mark.parametrize("also", ["other", "Neg_0"])
def test_a_ready_made_subgraph_reads_outer_values(ops, run, also):
    with Model() as m:
        x = m.input("x", "float32", [1])
        m.initializer("weight", [10.0])
        negated = ops.neg(x)
        inner = adding("weight", negated.name)
        outer = parse_graph("g () => (float[1] w) {}")
        outer.node.append(
            onnx.helper.make_node(
                "If", ["flag"], ["w"], then_branch=inner, else_branch=inner
            )
        )
        m.initializer("flag", True)
        (y,) = ops.if_(True, outer, lambda: x)
    assert run(m.build({"y": y}), np.float32([1])).tolist() == [9]
    assert run(m.build({"y": y, also: negated}), np.float32([1])).tolist() == [9]
    assert run(m.build({"y": y, also: x}), np.float32([1])).tolist() == [9]


def test_a_ready_made_subgraph_cannot_read_what_is_not_there_yet(ops):
    graph = adding("x", "later")
    with Model() as m:
        m.input("x", "float32", [1])
        with pytest.raises(ValueError, match="not valid: it reads 'later'"):
            ops.if_(True, graph, graph)


def test_a_name_means_one_value(ops, run):
    with Model() as m:
        negated = ops.neg(m.input("x", "float32", [1]))
        weight = m.initializer(negated.name, [10.0])
        graph = adding(negated.name, weight.name)
        (y,) = ops.if_(True, graph, graph)
    assert run(m.build({"y": y}), np.float32([1])).tolist() == [9]


def test_a_ready_made_subgraph_may_use_an_outer_name_for_its_own(ops, run):
    with Model() as m:
        m.input("z", "float32", [1])
        graph = adding("w", "w")
        m.initializer("w", [2.0])
        (y,) = ops.if_(True, graph, graph)
    assert run(m.build({"y": y}), np.float32([1])).tolist() == [4]


def test_the_subgraph_of_an_unknown_op_keeps_its_names():
    m, graph = Model(), adding("x", "x")
    negated = -m.input("x", "float32", [1])
    graph.node[0].input[1] = negated.name
    y = m.declare(m.node("Own", domain="lab", body=graph), "float32", [1])
    assert m.build({"y": y}).graph.node[-1].attribute[0].g == graph


def test_a_sequence_passes_through_in_opset_13(opset, model_of, run):
    ops = opset(13, "Add", "If", "SequenceConstruct").ai_onnx

    def function(x):
        items = ops.sequence_construct([x, ops.add(x, x)])
        return ops.if_(True, lambda: items, lambda: items)[0]

    proto = model_of(function, np.float32([1]))
    assert [entry.version for entry in proto.opset_import] == [13]
    assert np.array_equal(run(proto, np.float32([1])), [[1], [2]])


@pytest.mark.parametrize(
    "dtype", ["seq(float32)", "optional(float32)", "float8_e4m3fn", "int4"]
)
def test_the_opset_is_one_whose_identity_takes_an_output(onnx_ops, dtype):
    with Model() as m:
        x = m.input("x", dtype, [1])
        y = onnx_ops.ai_onnx.neg([1.0])
    for outputs in ({"same": x}, {"same": x, "y": y}):
        onnx.checker.check_model(m.build(outputs), full_check=True)


@pytest.mark.parametrize("is_inlined", [False, True])
def test_the_work_for_a_chain_of_loops_is_linear(ops, monkeypatch, is_inlined):
    infer, sizes = onnx.shape_inference.infer_shapes, []

    def counting(model, **options):
        sizes.append(len(model.graph.node))
        return infer(model, **options)

    def nodes_inferred(count):
        sizes.clear()
        with Model() as m:
            y = x = m.input("x", "float32", ["N", 4])
            for _ in range(count):
                (y,) = ops.loop(2, True, [-y], lambda i, go, y: (go, y * 2.0))
        if is_inlined:
            y = m.inline(m.build({"y": y}), {"x": x})["y"]
        assert len(m.build({"y": y}).graph.output[0].type.tensor_type.shape.dim) == 2
        return sum(sizes)

    monkeypatch.setattr(onnx.shape_inference, "infer_shapes", counting)
    assert nodes_inferred(50) <= 10 * nodes_inferred(5)


def test_a_loop_that_changes_a_rank_gives_none(ops):
    with Model() as m:
        x = m.input("x", "float32", [2])
        (y,) = ops.loop(2, True, [x], lambda i, go, y: (go, y[None]))
    assert y.shape is None
