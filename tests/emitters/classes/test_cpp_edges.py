"""What the classes send to TensorFlow, in the cases that its own ops do not have."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from cpp_tools import generate, graph_of, printed_by

from gen_ops.definitions.files import read_definitions
from gen_ops.definitions.reading import read
from gen_ops.diagnostics import Problems

tf = pytest.importorskip("tensorflow")
HERE = Path(__file__).parent


@pytest.mark.slow
def test_edges(tmp_path):
    """One test, so that two workers do not each compile the program."""
    folder = shutil.copytree(HERE / "edges", tmp_path / "edges")
    generate(folder, folder / "lab")
    printed = printed_by(folder / "main.cc", f"-I{HERE}", "-trigraphs")

    def nodes(case):
        assert not printed[case].startswith("error"), printed[case]
        return [node for node in graph_of(printed[case]).node if node.op != "Const"]

    check_defaults(nodes("defaults")[0])
    check_optional_attrs(*nodes("unset"), *nodes("kept"))
    check_choices(nodes)
    check_inference(nodes)
    check_errors(printed)


def check_defaults(node):
    """They are what the Python backend sends for the same definition."""
    from gen_ops.backends.tensorflow.attrs import to_proto

    sources = read_definitions([HERE / "edges/defaults.yaml"])
    op = read(sources, Problems()).merged.ops[0]
    assert set(node.attr) == {attr.name for attr in op.attrs}
    for attr in op.attrs:
        sent = node.attr[attr.name]
        if attr.name != "tensors":  # as bytes, which tell -0.0 and NaN apart
            wanted = to_proto(attr.default, str(attr.type))
            assert sent.SerializeToString() == wanted.SerializeToString(), attr.name
    tensors = op.attr("tensors").default
    for proto, tensor in zip(node.attr["tensors"].list.tensor, tensors, strict=True):
        array = tf.make_ndarray(proto)
        values = [v.encode() if isinstance(v, str) else v for v in tensor.values]
        assert tf.as_dtype(proto.dtype).name == tensor.dtype
        assert array.shape == tensor.shape
        assert array.ravel().tolist() == np.array(values, array.dtype).tolist()


def check_optional_attrs(unset, kept):
    assert (unset.attr["level"].i, unset.attr["tags"].list.s) == (7, [b"own"])
    assert (unset.attr["mode"].s, unset.attr["sizes"].list.i) == (b"soft", [1, 2])
    assert (kept.attr["level"].i, kept.attr["tags"].list.s) == (0, [b"m" * 40, b"b"])
    assert (kept.attr["mode"].s, kept.attr["sizes"].list.i) == (b"m" * 40, [3, 4, 5])


def check_choices(nodes):
    first, second = nodes("renamed")
    assert (first.name, first.op) == ("Lab_Blend", "Lab>Blend")
    assert (first.attr["errno"].i, first.attr["class"].f) == (3, 0.75)
    assert (second.input, second.attr["class"].f) == (["Lab_Blend"] * 2, 1)
    (node,) = nodes("arg_order")
    assert (node.name, node.op, node.input) == ("SubtractFrom", "Sub", ["x", "y"])


def check_inference(nodes):
    split, total, unique, last = nodes("inferred")
    assert split.attr["num_split"].i == total.attr["N"].i == 3
    assert total.input == ["Split", "Split:1", "Split:2"]
    assert (unique.input, last.input) == (["Split:2"], ["Unique:1"])
    dtypes = [tf.as_dtype(node.attr["T"].type) for node in nodes("empty list")]
    assert dtypes == [tf.int8, tf.bool]


def check_errors(printed):
    assert printed["past the end"] == "error: thrown"
    assert printed["failed scope"] == "error: first"
    assert printed["nodes after a failure"] == "0"
    assert "op Abs has no attr misspelt" in printed["no such attr"]
    assert "op Neg has other outputs" in printed["too many outputs"]
    assert "op IdentityN has other outputs" in printed["a list in one field"]
    assert "Op type not registered" in printed["no such op"]
