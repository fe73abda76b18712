import pytest

from gen_ops.model import (
    KINDS,
    AnyDType,
    DType,
    FromAttr,
    ListOf,
    Unresolved,
    parse_arg_type,
    parse_attr_type,
)


@pytest.mark.parametrize(
    ("written", "value", "printed"),
    [
        ("INT", KINDS["int"], "int"),
        ("graph", KINDS["func"], "func"),
        (" List ( Shape )", ListOf(KINDS["shape"]), "list(shape)"),
    ],
)
def test_an_attr_type_is_parsed_and_printed_back(written, value, printed):
    assert parse_attr_type(written) == parse_attr_type(printed) == value
    assert str(value) == printed


@pytest.mark.parametrize("written", ["", "list", "list()", "list(int", "integer"])
def test_what_is_no_attr_type(written):
    with pytest.raises(ValueError):
        parse_attr_type(written)


@pytest.mark.parametrize(
    ("written", "value", "printed"),
    [
        ("DT_HALF", DType("float16"), "float16"),
        ("seq(tensor(float))", DType("seq(float32)"), "seq(float32)"),
        ("Any", AnyDType(), "any"),
        ("T", FromAttr("T"), "T"),
        ("variant", FromAttr("variant"), "variant"),
        ("U", Unresolved("U"), "U"),
    ],
)
def test_an_input_type_is_parsed_and_printed_back(written, value, printed):
    attrs = {"T", "variant"}
    assert parse_arg_type(written, attrs) == parse_arg_type(printed, attrs) == value
    assert str(value) == printed
