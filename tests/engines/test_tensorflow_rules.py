"""TensorFlow's rules for ApiDefs, and OpLists from a later version."""

import inspect

import pytest
from helpers import import_generated, write

from gen_ops.runtime import spec_of, wrappers

pytest.importorskip("tensorflow")

from google.protobuf import text_format

from gen_ops.backends.tensorflow.internals import OpList

pytestmark = pytest.mark.slow

RATE = 'attr { name: "rate" type: "float" default_value { f: 0.5 } }'
TYPES = 'attr { name: "T" type: "type" allowed_values { list { type: [%s] } } }'


def op(name, body=RATE):
    return f'op {{ name: "{name}" {body} }}\n'


def api(name, body):
    return f'op {{ graph_op_name: "{name}" {body} }}\n'


@pytest.fixture
def load(cli, tmp_path):
    """Imports an OpList with ApiDef files; gives the wrappers, if any, and the messages."""

    def call(op_list, **api_defs):
        is_text = isinstance(op_list, str)
        source = tmp_path / ("ops.pbtxt" if is_text else "ops.pb")
        source.write_bytes(op_list.encode() if is_text else op_list)
        for name, text in api_defs.items():
            write(tmp_path / f"api/{name}.pbtxt", text)
        flags = ["--api-defs=api"] if api_defs else []
        status, _, messages = cli("import", "tensorflow", source, *flags, "-o", "defs")
        if status:
            return None, messages
        return wrappers(import_generated(tmp_path / "defs", tmp_path)), messages

    return call


def with_default(load, kind, value):
    return load(
        op("A", f'attr {{ name: "a" type: "{kind}" }}'),
        api_def_A=api("A", f'attr {{ name: "a" default_value {{ {value} }} }}'),
    )


@pytest.mark.parametrize(
    ("kind", "value", "default"),
    [
        ("float", "i: 3", 3),
        ("list(float)", "list { i: 3 }", (3,)),
        ("list(int)", "list {}", ()),
    ],
)
def test_an_api_def_default_that_fits(load, kind, value, default):
    ops, _ = with_default(load, kind, value)
    assert inspect.signature(ops["A"]).parameters["a"].default == default


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        ("int", "f: 1.5"),
        ("int", ""),
        ("bool", "i: 1"),
        ("string", 'placeholder: "T"'),
        ("shape", "list { i: 2 }"),
        ("list(int)", "i: 1"),
        ("list(int)", "list { f: 1.5 }"),
        ("func", 'func { name: "f" }'),
    ],
)
def test_an_api_def_default_that_would_be_lost_is_refused(load, kind, value):
    ops, messages = with_default(load, kind, value)
    assert ops is None and "the ApiDef of A: 'a'" in messages


@pytest.mark.parametrize(
    "body", ['endpoint { name: "A" deprecation_version: 2 }', "deprecation_version: 2"]
)
def test_a_deprecation_version_deprecates(load, body):
    ops, _ = load(op("A"), api_def_A=api("A", body))
    assert hasattr(ops["A"], "__deprecated__")


def test_a_folders_common_file_applies_first(load):
    ops, _ = load(
        op("A"),
        api_def=api("A", 'summary: "Common." description: "Replaced."'),
        api_def_A=api("A", 'description: "Its own."'),
    )
    assert ops["A"].__doc__.split()[:3] == ["Common.", "Its", "own."]


def test_hidden_ops_change_names_only_where_they_clash(load):
    endpoints = {"V1": "Decay", "V2": "decay", "Third": "V1", "Alone": "Kept"}
    endpoints |= {"New": "Pair", "Old": "Pair"}
    hide = 'visibility: HIDDEN endpoint { name: "%s" deprecated: %s }'
    ops, messages = load(
        "".join(map(op, endpoints)),
        api_def="".join(api(n, hide % (e, n == "Old")) for n, e in endpoints.items()),
    )
    names = [ops[name].__name__ for name in endpoints]
    assert names == ["_v1", "_v2", "_third", "_kept", "_pair", "_pair_"]
    assert "take their own names: V1, V2, Third" in messages


def test_an_op_listed_twice_is_one_op_if_the_two_are_alike(load):
    assert set(load(op("A") * 2)[0]) == {"A"}
    assert "A is twice in ops.pbtxt" in load(op("A") + op("A", ""))[1]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('input_arg { name: "x" type: DT_FLOAT3_E1M1 }', "DT_FLOAT3_E1M1"),
        ('output_arg { name: "x" type: 99 }', "dtype 99"),
        ('input_arg { name: "x" new_type: "T" }', "no dtype"),
        ('input_arg { name: "x" type_attr: "rate" } ' + RATE, "not a type attr"),
        ('input_arg { name: "x" type: 1 number_attr: "rate" } ' + RATE, "an int attr"),
        ('attr { name: "a" type: "map(int)" }', "map(int)"),
        ('attr { name: "a" type: "sparse_tensor" default_value {} }', "sparse_tensor"),
        ('attr { name: "a" type: "type" default_value { type: DT_NEW } }', "DT_NEW"),
        ('attr { name: "a" type: "list(int)" default_value { list { z: 1 } } }', " z "),
        ('attr { name: "a" type: "int" default_value { s: "1" } }', "is int"),
        (TYPES % "DT_NEW", "only unknown dtypes"),
    ],
)
def test_an_op_that_cannot_be_read_spares_the_rest(load, body, cause):
    ops, messages = load(
        op("A") + op("Newer", body) + op("Z"), api_def=api("Newer", 'summary: "New."')
    )
    assert set(ops) == {"A", "Z"}
    assert "left out Newer: " in messages and cause in messages


def test_unknown_fields_and_allowed_dtypes_cost_only_themselves(load):
    fields = 'is_new: true, later < a: [1, 2] b { c: "}" "#" } > # }\n'
    arg = 'input_arg { name: "x" type_attr: "T" experimental_full_type { type_id: TFT_NEW } }'
    text = op("A", f"{fields} {arg} {TYPES % 'DT_NEW, DT_FLOAT'}") + "version: 3"
    ops, messages = load(op("First") + text)
    assert spec_of(ops["A"]).attr["T"].allowed == ("float32",)
    for what in ("is_new of OpDef", "later of OpDef", "DT_NEW", "TFT_NEW"):
        assert f"{what} out of A" in messages
    assert "field version of OpList" in messages


def test_a_binary_list_from_a_later_version(load):
    sizes = 'attr { name: "a" type: "list(int)" default_value { list {} } }'
    op_list = text_format.Parse(
        op("Kept", TYPES % "1, 99")
        + op("NewDefault", sizes)
        + op("NewDtype", 'input_arg { name: "x" type: 99 }'),
        OpList(),
    )
    field_99 = b"\x98\x06\x01"
    op_list.op[0].MergeFromString(field_99)
    op_list.op[1].attr[0].default_value.list.MergeFromString(field_99)
    ops, messages = load(op_list.SerializeToString())
    assert set(ops) == {"Kept"}
    for text in ("99 of OpDef out of Kept", "dtype 99 out of Kept"):
        assert text in messages
    assert "left out NewDefault" in messages and "left out NewDtype" in messages


def test_a_slip_after_something_unknown_is_still_placed(load):
    ops, messages = load(op("A", "is_new: true") + 'op { name: "B" is_stateful: 7 }')
    assert ops is None and "ops.pbtxt:2:" in messages


@pytest.mark.parametrize(
    "body",
    [
        'attr { name: "a" type: "int" has_minimum: true minimum: 2 default_value { i: 1 } }',
        (
            'attr { name: "a" type: "string" default_value { s: "c" } '
            'allowed_values { list { s: "b" } } }'
        ),
        RATE + RATE,
        'input_arg { name: "x" type_attr: "T" }',
        'input_arg { name: "x" type: 1 number_attr: "N" }',
        'input_arg { name: "" type: 1 }',
    ],
)
def test_an_op_that_would_be_invalid_yaml_spares_the_rest(load, body):
    ops, messages = load(op("A") + op("Odd", body) + op("Z"))
    assert set(ops) == {"A", "Z"}
    assert "warning: left out Odd: " in messages and ".yaml" not in messages


def test_an_import_says_which_ops_of_an_earlier_one_it_drops(load):
    assert load(op("First") + op("Kept"))[1] == ""
    ops, messages = load(op("Kept") + op("Second"))
    assert set(ops) == {"Kept", "Second"}
    assert "ops.yaml loses 1 op that this import does not have: First" in messages


def test_an_op_list_named_after_its_library_is_read_as_text(cli, tmp_path):
    write(tmp_path / "kernels.so.pbtxt", op("Plain"))
    outcome = cli("import", "tensorflow", "kernels.so.pbtxt", "-o", "defs")
    assert outcome.out.startswith("defs: 1 op")
