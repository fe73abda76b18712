"""Names, comments and refusals, as far as they show without a compiler."""

import re
from pathlib import Path

import pytest
from cpp_tools import generate
from helpers import write

from gen_ops.languages.cpp import names
from gen_ops.languages.cpp.layout import WIDTH

EDGES = Path(__file__).parent / "edges"
COMMAND = "generate", "ops.yaml", "-o", "out", "--language=cpp", "--backend=tensorflow"


@pytest.fixture
def header(cli):
    def call(text):
        write(Path("ops.yaml"), text)
        outcome = cli(*COMMAND)
        assert outcome.status == 0, outcome.err
        return Path("out/ops.h").read_text("utf-8")

    return call


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("soft_shrink", "SoftShrink"),
        ("Conv2D_v2", "Conv2D_v2"),
        ("LRN", "LRN"),
        ("Lab>Span", "Lab_Span"),
        ("2d", "Op2d"),
        ("_Recv", "Recv_"),
        ("attrs", "Attrs_"),
        ("LOG", "LOG_"),
    ],
)
def test_class_names(written, name):
    assert names.class_name(written) == name


def test_a_name_that_needs_no_change_keeps_it(header):
    text = header("""
        ops:
          - name: Axis
            overload: dim_list
            inputs:
              - {name: class, type: any}
              - {name: class_, type: any}
              - {name: 2d, type: any}
              - {name: MAX_LEN, type: any}
            outputs: [{name: node, type: any}, {name: Y, type: any}]
            attrs:
              - {name: axis_dim_list, type: int, default: 0}
              - {name: a_b, type: int, default: 0}
              - {name: aB, type: int, default: 0}
              - {name: y, type: int, default: 0}
              - {name: class, type: int, default: 0}
        """)
    assert re.findall(r"Input (\w+)", text)[:4] == [
        "class__",
        "class_",
        "arg_2d",
        "MAX_LEN_",
    ]
    assert re.findall(r"Output (\w+);", text) == ["node_", "Y"]
    setters = re.findall(r"static Attrs (\w+)", text)
    assert setters == ["AxisDimList_", "AB", "AB_", "Y_", "Class"]
    assert "int64_t class_ = 0;" in text


def test_an_attrs_doc_stands_on_its_setter(header):
    text = header(f"""
        ops:
          - name: A
            attrs:
              - name: lambda
                rename_to: limit
                type: float
                default: 0.5
                description: |
                  The `lambda`{" to use" * 12}.

                  - An item{" goes on" * 9}
                    and on.

                  C:\\
        """)
    assert """
    // The `limit` to use to use to use to use to use to use to use to use to
    // use to use to use to use.
    //
    // - An item goes on goes on goes on goes on goes on goes on goes on goes on
    //   goes on and on.
    //
    // C:\\ //
    //
    // Defaults to `0.5f`.
    [[nodiscard]] Attrs Limit(float x) const {""" in text


def test_a_default_is_stated_once(header):
    attr = "{name: k, type: int, default: 3, description: The count. Defaults to 3.}"
    assert header(f"ops: [{{name: A, attrs: [{attr}]}}]").count("Defaults to") == 1


def test_lines_fit(tmp_path):
    generate(EDGES, tmp_path / "lab")
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    lines = [line for path in files for line in path.read_text("utf-8").split("\n")]
    assert len(lines) > 500
    assert [line for line in lines if len(line) > WIDTH or line != line.rstrip()] == []


def test_visibility(header):
    text = header("""
        ops:
          - {name: A}
          - {name: Inner, endpoints: [A], visibility: hidden}
          - {name: Gone, visibility: skip, attrs: [{name: a, type: int | float}]}
        """)
    outside, inside = text.split("namespace internal {")
    assert "class A {" in outside and "class A {" in inside and "Gone" not in text


@pytest.mark.parametrize(
    ("key", "member", "message"),
    [
        ("attrs", "type: ^int | none", "its type is int | none"),
        ("attrs", "type: ^list(list(int))", "its type is list(list(int))"),
        ("attrs", "type: ^number", "its type is number"),
        ("attrs", "type: ^object(pathlib.Path)", "its type is object"),
        ("attrs", "type: float, default: ^1e39", "float32 cannot hold 1e+39"),
        ("attrs", "type: list(type), default: ^[posit8]", "no dtype posit8"),
        ("attrs", "type: shape, default: ^[4294967296, 4294967296]", "too large"),
        (
            "attrs",
            "type: tensor, default: ^{dtype: half, shape: [], values: [1e6]}",
            "float16 cannot hold",
        ),
        ("inputs", "type: ^seq(float)", "no dtype seq(float32)"),
        ("inputs", "type: any, optional: ^true", "may be absent"),
        ("inputs", "type: ^any | none", "may be absent"),
        ("outputs", "type: ^value(int)", "a Python value"),
    ],
)
def test_what_cpp_cannot_express(cli, key, member, message):
    """The `^` marks the error's place."""
    line = f"  {key}: [{{name: x, {member}}}]"
    write(
        Path("ops.yaml"), f"dtypes: [posit8]\nops:\n- name: A\n{line.replace('^', '')}"
    )
    status, _, found = cli(*COMMAND)
    assert status == 2 and not Path("out").exists()
    assert found.startswith(
        f"ops.yaml:4:{line.index('^') + 1}: error: C++ cannot express"
    )
    assert message in found


def test_all_errors_come_at_once(cli):
    write(
        Path("ops.yaml"),
        """\
        ops:
          - {name: A, attrs: [{name: a, type: complex}, {name: b, type: itn}]}
          - {name: soft_max}
          - {name: B, endpoints: [other.B, SoftMax]}
          - {name: C, endpoints: [OTHER.C], signature: (x)}
        """,
    )
    found = cli(*COMMAND, "--namespace", "my-ops").err
    assert len(re.findall("error: ", found)) == 6
    assert "soft_max and B would both be SoftMax" in found
    assert "modules other and OTHER differ only in letter case" in found


def test_what_is_only_worth_a_warning(cli):
    write(
        Path("ops.yaml"),
        """\
        ops:
          - {name: A, deprecated: true}
          - {name: A2, endpoints: [A], methods: [a], inputs: [{name: x, type: any}]}
        """,
    )
    status, _, found = cli(*COMMAND)
    assert status == 0 and "A is deprecated, so it is A_" in found
    assert re.search(r"ops.yaml:3:\d+: warning: 'methods' are for Python", found)
