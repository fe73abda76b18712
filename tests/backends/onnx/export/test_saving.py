"""Weights are not copied without need, and `save` never leaves half a model."""

import itertools
import os
import tracemalloc

import numpy as np
import pytest

onnx = pytest.importorskip("onnx")
onnxruntime = pytest.importorskip("onnxruntime")

from onnx.helper import make_attribute, make_graph, make_node, make_tensor_value_info

from gen_ops.backends.onnx import Model
from gen_ops.backends.onnx.graph import constants

W = np.arange(64 * 48, dtype="float32").reshape(64, 48)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.onnx"


def read_only(array):
    view = array.view()
    view.flags.writeable = False
    return view


def immutable(array):
    """An array that a model does not copy, with the axes in the same order in memory."""
    if not array.flags.writeable:
        return array
    axes = np.argsort(array.strides)[::-1]
    packed = array.transpose(axes)
    return np.ndarray(packed.shape, array.dtype, packed.tobytes()).transpose(
        axes.argsort()
    )


def stored(proto):
    return {t.name: onnx.numpy_helper.to_array(t) for t in proto.graph.initializer}


def save(path, **weights):
    m = Model()
    m.save(path, {name: m.initializer(name, data) for name, data in weights.items()})


def files(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def run_file(path, **feeds):
    onnx.checker.check_model(path, full_check=True)
    return onnxruntime.InferenceSession(path).run(None, feeds)


def test_large_weights_go_beside_the_model_which_runs(ops, contrib, path):
    with Model() as m:
        x, flag = m.input("x", "float32", ["N", 64]), m.input("flag", "bool", [])
        y = contrib.fused_mat_mul(x, m.initializer("w", W)) + m.initializer("b", 1.0)
        (y,) = ops.if_(flag, lambda: y @ W.T, lambda: x)
        first, *_ = ops.split(ops.tile(y, [1, 5]), [1] * 320, axis=1)
    m.save(str(path), {"y": y, "first": first})
    assert set(files(path.parent)) == {"model.onnx", "model.onnx.data"}
    assert path.with_suffix(".onnx.data").stat().st_size == 2 * W.nbytes
    got, _ = run_file(path, x=np.eye(1, 64, dtype="float32"), flag=np.array(True))
    np.testing.assert_allclose(got, (W[:1] + 1) @ W.T, rtol=1e-6)
    built, loaded = m.build({"y": y, "first": first}), onnx.load(path)
    assert [tensor.name for tensor in built.graph.initializer][:2] == ["w", "b"]
    assert [info.name for info in built.graph.input] == ["x", "flag"]
    assert (loaded.graph.input, loaded.graph.node) == (
        built.graph.input,
        built.graph.node,
    )
    np.testing.assert_equal(stored(loaded), stored(built))


@pytest.mark.parametrize("items_at_once", [20, 500, 2**21])
@pytest.mark.parametrize(
    ("array", "dtype"),
    [
        (W.T, None),
        (W[::-1, 1::2], None),
        (np.frombuffer(W.tobytes(), W.dtype).reshape(W.shape)[::-1, 1::2], None),
        (W.astype(">f8"), None),
        (W.astype(">i2").T, "int64"),
        (np.broadcast_to(W[0], (3, 7, 48)), "float16"),
        (W.astype("bfloat16").T, "float32"),
        ((W[1:, 1:] % 7).astype("int8").T, "int4"),
        (W % 2 == 0, None),
        (W.astype(str), None),
        (W[:0], None),
        (np.array(3, ">i4"), None),
    ],
    ids=lambda value: str(getattr(value, "dtype", value)),
)
def test_any_layout_is_stored_rightly(path, monkeypatch, array, dtype, items_at_once):
    monkeypatch.setattr(constants, "_ITEMS_AT_ONCE", items_at_once)
    m = Model()
    outputs = {"w": m.initializer("w", immutable(array), dtype)}
    m.save(path, outputs)
    for proto in (onnx.load(path), m.build(outputs)):
        got = stored(proto)["w"]
        assert (
            got.shape == array.shape
            and got.tolist() == array.astype(got.dtype).tolist()
        )
        assert got.dtype == object or got.dtype.name == (dtype or array.dtype.name)


def test_a_read_only_array_that_would_change_is_refused():
    with pytest.raises(ValueError, match="does not fit"):
        Model().initializer("w", read_only(W), "int8")
    with pytest.raises(TypeError, match="no dtype"):
        Model().initializer("w", read_only(W.astype("timedelta64[s]")))


@pytest.mark.slow
@pytest.mark.parametrize("dtype", [None, "float16"])
def test_a_memory_map_is_never_held_whole(ops, path, dtype):
    np.zeros((8192, 4096), "float32").tofile(path.with_name("weights"))
    mapped = np.memmap(path.with_name("weights"), "float32", "r", shape=(8192, 4096))
    tracemalloc.start()
    try:
        with Model() as m:
            y = ops.relu(m.initializer("w", mapped.T[:, ::-1], dtype))
        assert y.shape == (4096, 8192)
        m.save(path, {"y": y})
        assert tracemalloc.get_traced_memory()[1] < mapped.nbytes / 4
    finally:
        tracemalloc.stop()
    for file in path.parent.iterdir():
        file.unlink()


def test_a_writable_array_is_copied_and_shared_until_it_changes(path):
    m, array, frozen = Model(), W.copy(), read_only(W + 1)
    given = {"a": array, "b": array[:], "c": frozen, "d": frozen, "e": W.copy()}
    outputs = {name: m.initializer(name, data) for name, data in given.items()}
    array[-1, -1] = -1
    outputs["f"] = m.initializer("f", array)
    m.save(path, outputs)
    assert path.with_suffix(".onnx.data").stat().st_size == 4 * W.nbytes
    np.testing.assert_equal(run_file(path), [W, W, W + 1, W + 1, W, array])


@pytest.mark.slow
@pytest.mark.parametrize(
    "dtype", ["bfloat16", "float8_e4m3fn", "float32", "int8", "bool"]
)
def test_pytorch_tensors(path, dtype):
    torch = pytest.importorskip("torch")
    tensor = torch.from_numpy(W % 8).to(getattr(torch, dtype)).T
    given = torch.nn.Parameter(tensor, requires_grad=tensor.is_floating_point())
    m, wanted = Model(), tensor.float().tolist()
    outputs = {name: m.initializer(name, given) for name in "ab"}
    outputs["wide"] = m.initializer("wide", given, "float32")
    outputs["one"] = m.initializer("one", given[1, 0])
    tensor.zero_()
    m.save(path, outputs)
    got = stored(onnx.load(path))
    assert outputs["a"].dtype == got["b"].dtype.name == dtype
    assert got["a"].astype("float32").tolist() == got["wide"].tolist() == wanted
    assert got["one"].shape == () and float(got["one"]) == 1
    a, b = onnx.load(path, load_external_data=False).graph.initializer[:2]
    assert a.external_data == b.external_data


def test_build_past_two_gigabytes_points_to_save():
    m, huge = Model(), np.broadcast_to(np.float32(0), (2**14, 2**14))
    a, b = m.initializer("a", huge), m.initializer("b", huge)
    with pytest.raises(ValueError, match=r"2\.0 GiB.*Model\.save"):
        m.build({"y": a + b})


def test_saving_over_the_file_that_the_weights_are_mapped_from(path):
    save(path, w=W)
    mapped = np.memmap(f"{path}.data", "float32", "r", shape=W.shape)
    path.chmod(0o640)
    for _ in range(2):
        save(path, first=W + 1, w=mapped.T)
        np.testing.assert_equal(run_file(path), [W + 1, W.T])
    assert path.stat().st_mode & 0o777 == 0o640


def holding(tensor):
    node = make_node("Constant", [], ["y"], value=tensor)
    return make_graph([node], "g", [], [make_tensor_value_info("y", 1, W.shape)])


def sparse(tensor):
    indices = onnx.numpy_helper.from_array(np.arange(W.size))
    return onnx.helper.make_sparse_tensor(tensor, indices, [W.size])


def inline(m, nodes=(), functions=(), **fields):
    graph = onnx.GraphProto(node=nodes, output=[{"name": "y"}], **fields)
    opsets = [{"domain": "", "version": 21}, {"domain": "lab", "version": 1}]
    m.inline(onnx.ModelProto(graph=graph, functions=functions, opset_import=opsets), {})


def inline_function(m, nodes, **fields):
    function = {"domain": "lab", "name": "F", "output": ["y"], "node": nodes, **fields}
    inline(m, [make_node("F", [], ["y"], domain="lab")], [function])


def branching(tensor):
    graph = holding(tensor)
    return [make_node("If", ["c"], ["y"], then_branch=graph, else_branch=graph)]


TRUE = onnx.numpy_helper.from_array(np.array(True), "c")
REFERRING = {"name": "value", "type": "TENSOR", "ref_attr_name": "w"}


@pytest.mark.parametrize(
    "use",
    [
        lambda o, m, t: m.initializer("w", t),
        lambda o, m, t: m.initializer("w", t, "float64"),
        lambda o, m, t: o.relu(t),
        lambda o, m, t: m.input("x", "float32") + t,
        lambda o, m, t: o.constant(value=t),
        lambda o, m, t: o.constant(sparse_value=sparse(t)),
        lambda o, m, t: o.if_(True, lambda: t, lambda: W),
        lambda o, m, t: o.if_(True, holding(t), lambda: W),
        lambda o, m, t: o.loop(1, True, [W.astype("f8")], lambda i, go, y: (go, t)),
        lambda o, m, t: m.node("Own", domain="lab", tables=[t]),
        lambda o, m, t: m.node("Own", domain="lab", table=make_attribute("a", t)),
        lambda o, m, t: m.node("Own", domain="lab", g=make_graph([], "g", [], [], [t])),
        lambda o, m, t: inline(m, initializer=[t]),
        lambda o, m, t: inline(m, sparse_initializer=[sparse(t)]),
        lambda o, m, t: inline(m, holding(t).node),
        lambda o, m, t: inline(m, branching(t), initializer=[TRUE]),
        lambda o, m, t: inline_function(m, holding(t).node),
    ],
)
def test_a_tensor_whose_file_was_not_read_is_refused(ops, path, monkeypatch, use):
    """Its file's name may be that of another model's weights in the current folder."""
    monkeypatch.chdir(path.parent)
    save(path, w=W)
    (tensor,) = onnx.load(path, load_external_data=False).graph.initializer
    with Model() as m, pytest.raises(ValueError, match="'w' is in a file that was not"):
        use(ops, m, tensor)


def test_a_tensor_of_strings_need_not_be_text():
    m, given = Model(), onnx.TensorProto(data_type=8, dims=[1], string_data=[b"\xff\0"])
    (tensor,) = m.build({"w": m.initializer("w", given)}).graph.initializer
    assert (tensor.dims, tensor.string_data) == ([1], [b"\xff\0"])


@pytest.mark.parametrize("size", [2, 1000])
@pytest.mark.parametrize("mode", [None, "r+", "c"])
@pytest.mark.parametrize(
    "view",
    [
        read_only,
        lambda array: np.broadcast_to(array, (3, len(array))),
        lambda array: np.lib.stride_tricks.sliding_window_view(array, 2),
        lambda array: np.frombuffer(memoryview(array).toreadonly(), array.dtype),
    ],
)
def test_a_constant_does_not_follow_the_memory_behind_a_view(path, size, mode, view):
    m, array = Model(), np.arange(size, dtype="float32")
    if mode:
        array.tofile(path)
        array = np.memmap(path, "float32", mode)
    wanted, w = view(array).tolist(), m.initializer("w", view(array))
    array[:] = -1
    assert stored(m.build({"w": w}))["w"].tolist() == wanted


def test_a_constant_does_not_follow_an_array_that_is_made_writable_again():
    m, array = Model(), W.copy()
    array.flags.writeable = False
    w = m.initializer("w", array)
    array.flags.writeable = True
    array[:] = -1
    np.testing.assert_equal(stored(m.build({"w": w}))["w"], W)


def test_a_small_model_is_one_file(path):
    save(path, w=W)
    save(path, w=W[0, :2])
    assert set(files(path.parent)) == {"model.onnx"}
    assert run_file(path)[0].tolist() == [0, 1]


@pytest.mark.parametrize("had_files", [False, True])
def test_a_full_disk_leaves_the_earlier_files(path, had_files):
    resource = pytest.importorskip("resource")
    if had_files:
        save(path, w=W)
    before, limits = files(path.parent), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2**24, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            save(path, w=np.broadcast_to(W, (2048, 64, 48)))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert files(path.parent) == before


def before_each_move(monkeypatch, action):
    def move(source, target, real=os.replace):
        action()
        real(source, target)

    monkeypatch.setattr(os, "replace", move)


@pytest.mark.parametrize(
    ("earlier", "failing"), [(W, 0), (W, 1), (W, 2), (W, 3), (W[0], 0), (W[0], 1)]
)
def test_an_interrupt_while_files_are_moved_leaves_the_earlier_ones(
    path, monkeypatch, earlier, failing
):
    save(path, w=earlier)
    before, moves = files(path.parent), itertools.count()

    def interrupt():
        if next(moves) == failing:
            raise KeyboardInterrupt

    before_each_move(monkeypatch, interrupt)
    with pytest.raises(KeyboardInterrupt):
        save(path, other=W + 1)
    assert files(path.parent) == before


@pytest.mark.parametrize("earlier", [W, W[0]], ids=["pair", "file"])
@pytest.mark.parametrize("new", [W.T + 1, W[1]], ids=["pair", "file"])
def test_a_save_that_is_killed_at_any_instant_leaves_a_whole_model(
    path, monkeypatch, earlier, new
):
    save(path, w=earlier)
    seen = []

    def look():
        (got,) = run_file(path)
        np.testing.assert_equal(stored(onnx.load(path))["w"], got)
        seen.append(got.tolist())

    before_each_move(monkeypatch, look)
    save(path, w=new)
    look()
    assert [key for key, _ in itertools.groupby(seen)] == [
        earlier.tolist(),
        new.tolist(),
    ]


def test_a_first_save_removes_no_file(path):
    path.with_suffix(".onnx.data").write_text("another model's")
    save(path, w=W[0])
    assert path.with_suffix(".onnx.data").read_text() == "another model's"


@pytest.mark.parametrize("suffix", [".textproto", ".txtpb", ".json", ".onnxtxt"])
def test_a_suffix_that_onnx_reads_as_text_is_refused(path, suffix):
    with pytest.raises(ValueError, match=f"reads a {suffix} file as text"):
        save(path.with_suffix(suffix), w=W)
    assert not files(path.parent)


@pytest.mark.parametrize("suffix", ["", ".pb", ".bin"])
def test_any_other_suffix_is_loaded(path, suffix):
    save(path.with_suffix(suffix), w=W)
    np.testing.assert_equal(stored(onnx.load(path.with_suffix(suffix))), {"w": W})


def test_a_wrong_path_is_named(path):
    with pytest.raises(FileNotFoundError, match="there is no folder"):
        save(path / "model.onnx", w=W)
    path.with_suffix(".onnx.data").mkdir()
    with pytest.raises(IsADirectoryError, match="model.onnx.data"):
        save(path, w=W)
    assert len(list(path.parent.iterdir())) == 1
