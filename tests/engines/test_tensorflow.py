import pytest
from helpers import (
    assert_lints_clean,
    folder_of,
    import_generated,
    recorded,
    snapshot,
    write,
)

from gen_ops.definitions.documents import load
from gen_ops.definitions.files import read_definitions
from gen_ops.diagnostics import Problems
from gen_ops.runtime import wrappers

tf = pytest.importorskip("tensorflow")

from google.protobuf import text_format

from gen_ops.backends.tensorflow.attrs import to_proto
from gen_ops.backends.tensorflow.internals import OpList

OP_LIST = """
op {
  name: "Shrink"
  input_arg { name: "x" type: DT_FLOAT }
  input_arg { name: "axis" type: DT_INT32 }
  attr { name: "lambda" type: "float" default_value { f: 0.2 } }
}
op { name: "Other" }
"""
API_DEF = """
op {
  graph_op_name: "Shrink"
  endpoint { name: "nn.Shrink" }
  arg_order: "axis"
  arg_order: "x"
  attr { name: "lambda" rename_to: "limit" default_value { f: 0.5 } }
  description: <<END
Uses "quotes", \\n, größe and `lambda`.
ENDING is not the end.
END
}
"""


def test_layers_api_defs_and_keeps_overrides(cli, tmp_path):
    write(tmp_path / "my-1.0.pbtxt", OP_LIST)
    write(tmp_path / "base/api_def_Shrink.pbtxt", API_DEF)
    write(
        tmp_path / "more/api_def_A.pbtxt",
        'op { graph_op_name: "Shrink" description_suffix: "Last." }',
    )
    write(tmp_path / "opdefs/a.yaml", "overrides: [{name: Shrink, summary: Mine.}]")
    command = "import", "tensorflow", "my-1.0.pbtxt", "-o", "opdefs"
    assert cli(*command).status == 0
    assert "default: 0.2}" in (tmp_path / "opdefs/my.yaml").read_text()
    assert cli(
        *command, "--api-defs=base", "--api-defs=more", "--only=S*"
    ).out.startswith("opdefs: 1 op,")
    shrink = import_generated(tmp_path / "opdefs", tmp_path).nn.shrink
    assert recorded(shrink, 1, 2.5).attrs == {"lambda": 0.5}
    for text in ("Mine.", '"quotes", \\n, größe and `limit`.', "ENDING", "Last."):
        assert text in shrink.__doc__


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", " \n").encode("utf-16"),
    ],
)
def test_saved_forms_and_binary_give_the_same(cli, tmp_path, save):
    (tmp_path / "ops.pb").write_bytes(
        text_format.Parse(OP_LIST, OpList()).SerializeToString()
    )
    write(tmp_path / "a/api_def_A.pbtxt", API_DEF)
    cli("import", "tensorflow", "ops.pb", "--api-defs=a", "-o", "clean")
    (tmp_path / "ops.pbtxt").write_bytes(save(OP_LIST))
    (tmp_path / "a/api_def_A.pbtxt").write_bytes(save(API_DEF))
    cli("import", "tensorflow", "ops.pbtxt", "--api-defs=a", "-o", "saved")
    assert snapshot(tmp_path / "saved") == snapshot(tmp_path / "clean") != {}


@pytest.mark.parametrize(
    ("op_list", "api_def", "message"),
    [
        ("", API_DEF, "holds no ops"),
        ("\nop { nmae: 1 }", API_DEF, "ops.pbtxt:2:6: error"),
        (
            OP_LIST,
            API_DEF.replace("\nEND\n", "\n"),
            "api_def_A.pbtxt:8:16: error: no line starts with END",
        ),
        (OP_LIST, API_DEF.replace('"lambda"', '"lamda"'), "did you mean 'lambda'"),
    ],
)
def test_bad_sources(cli, tmp_path, op_list, api_def, message):
    write(tmp_path / "ops.pbtxt", op_list)
    write(tmp_path / "a/api_def_A.pbtxt", api_def)
    status, _, found = cli(
        "import", "tensorflow", "ops.pbtxt", "--api-defs=a", "-o", "out"
    )
    assert status == 2 and message in found and not (tmp_path / "out").exists()


def as_op_def(op):
    """Back to a message, to show that nothing was lost."""
    op_def = OpList().op.add(name=op.name, is_stateful=op.stateful)
    for args, field in ((op.inputs, op_def.input_arg), (op.outputs, op_def.output_arg)):
        for arg in args:
            key = "type_list_attr" if op.is_mixed(arg) else "type_attr"
            typed = (
                {key: arg.type.attr}
                if op.type_attr(arg)
                else {"type": tf.as_dtype(arg.type.name).as_datatype_enum}
            )
            field.add(name=arg.name, number_attr=arg.count, is_ref=arg.ref, **typed)
    for attr in op.attrs:
        op_def.attr.add(
            name=attr.name,
            type=str(attr.type),
            has_minimum=attr.minimum is not None,
            minimum=attr.minimum,
            default_value=(
                to_proto(attr.default, str(attr.type)) if attr.has_default else None
            ),
            allowed_values=attr.allowed
            and to_proto(attr.allowed, f"list({attr.kind})"),
        )
    return op_def


def test_no_op_of_the_corpus_loses_anything(corpus, imported):
    source = corpus / "ops-2.21.pbtxt"
    ops = load(
        read_definitions([imported("tensorflow", source)]), Problems()
    ).library.ops
    originals = {
        op.name: op for op in text_format.Parse(source.read_text(), OpList()).op
    }
    assert len(ops) == len(originals) == 1563
    for op in ops:
        original, restored = originals[op.name], as_op_def(op)
        assert op.deprecated == original.deprecation.explanation.strip()
        for name in (
            "deprecation",
            "is_commutative",
            "is_aggregate",
            "allows_uninitialized_input",
            "is_distributed_communication",
        ):
            original.ClearField(name)
        for arg in (*original.input_arg, *original.output_arg):
            arg.ClearField("experimental_full_type")
        for attr in (*original.attr, *restored.attr):
            if attr.type == "tensor" and attr.HasField("default_value"):
                array = tf.make_ndarray(attr.default_value.tensor)
                attr.default_value.tensor.CopyFrom(tf.make_tensor_proto(array))
            allowed = attr.allowed_values.list.type
            allowed[:] = list(dict.fromkeys(allowed))
        assert restored == original


def test_the_corpus_generates_clean_code(corpus, imported):
    folder = imported(
        "tensorflow", corpus / "ops-2.21.pbtxt", "--api-defs", corpus / "base_api"
    )
    package = import_generated(folder, folder.parent, backend="tensorflow")
    assert len(wrappers(package)) == 1563 - 64
    assert_lints_clean(folder_of(package))
