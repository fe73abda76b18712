import inspect

import pytest
from helpers import (
    assert_lints_clean,
    folder_of,
    import_generated,
    python,
    snapshot,
    write,
)

from gen_ops.runtime import spec_of, wrappers

onnx = pytest.importorskip("onnx")


def parameters(function):
    return list(inspect.signature(function).parameters)


@pytest.mark.slow
@pytest.mark.parametrize(
    "opset", [1, 7, *range(13, onnx.defs.onnx_opset_version() + 1)]
)
def test_every_opset_generates(imported, tmp_path, opset):
    schemas = onnx.defs.get_all_schemas_with_history()
    names = {s.name for s in schemas if not s.domain and s.since_version <= opset}
    package = import_generated(imported("onnx", f"--opset={opset}"), tmp_path)
    assert set(wrappers(package)) == names


@pytest.mark.slow
def test_the_newest_and_contrib_ops_give_clean_code(onnx_ops):
    assert_lints_clean(folder_of(onnx_ops))
    assert sum(key.startswith("com.microsoft::") for key in wrappers(onnx_ops)) >= 140


def test_names_are_pythonic(onnx_ops):
    ops = onnx_ops.ai_onnx
    assert parameters(ops.is_nan) == ["x", "name"]
    assert parameters(ops.loop) == [
        "m",
        "cond",
        "v_initial",
        "body",
        "output_count",
        "name",
    ]
    assert "global_" in parameters(onnx_ops.com_microsoft.longformer_attention)
    assert spec_of(ops.leaky_relu).attr["alpha"].default == 0.01


@pytest.mark.slow
def test_reimport_is_stable_and_keeps_overrides(cli, tmp_path):
    command = "import", "onnx", "--domain=com.microsoft", "--only=*Gelu", "-o", "opdefs"
    cli(*command)
    write(tmp_path / "opdefs/a.yaml", "overrides: [{name: Gelu, endpoints: [smooth]}]")
    before = snapshot(tmp_path / "opdefs")
    assert "up to date" in python("-m", "gen_ops", *command)
    assert snapshot(tmp_path / "opdefs") == before
    package = import_generated(tmp_path / "opdefs", tmp_path)
    assert wrappers(package)["com.microsoft::Gelu"] is package.com_microsoft.smooth


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("--domain=com.microsft", "did you mean 'com.microsoft'"),
        ("--opset=999", "--opset must be from 1 to"),
        ("--only=Reul", "matches no op; did you mean 'Relu'"),
    ],
)
def test_wrong_choices(cli, argument, message):
    status, _, found = cli("import", "onnx", argument, "-o", "out")
    assert status == 2 and message in found


@pytest.fixture
def import_beside_a_plain_op(cli, tmp_path):
    """Registers `Odd` and `Plain`, imports their domain, and gives specs and warnings."""
    registered = []

    def call(default=None, dtype="tensor(float)"):
        schema = onnx.defs.OpSchema
        attribute = default is not None and onnx.helper.make_attribute("a", default)
        x, y = (schema.FormalParameter(name, "T") for name in "xy")
        for name, options in {
            "Plain": {"type_constraints": [("T", ["tensor(float)"], "")]},
            "Odd": {
                "type_constraints": [("T", [dtype], "")],
                "attributes": [schema.Attribute("a", attribute)] if attribute else [],
            },
        }.items():
            onnx.defs.register_schema(
                schema(name, "lab", 1, inputs=[x], outputs=[y], **options)
            )
            registered.append(name)
        status, _, warnings = cli("import", "onnx", "--domain=lab", "-o", "opdefs")
        assert status == 0, warnings
        found = wrappers(import_generated(tmp_path / "opdefs", tmp_path)).values()
        return {spec.name: spec for spec in map(spec_of, found)}, warnings

    yield call
    for name in registered:
        onnx.defs.deregister_schema(name, 1, "lab")


ONE = onnx.helper.make_tensor("one", onnx.TensorProto.FLOAT, [1], [1])


@pytest.mark.parametrize(
    "default",
    [
        onnx.GraphProto(name="g"),
        onnx.helper.make_tensor_type_proto(1, [2]),
        onnx.SparseTensorProto(values=ONE),
        [ONE],
    ],
    ids=lambda default: type(default).__name__,
)
def test_a_default_that_yaml_cannot_hold_is_left_to_onnx(
    import_beside_a_plain_op, default
):
    specs, warnings = import_beside_a_plain_op(default)
    assert specs["Odd"].attr["a"].optional and not warnings


@pytest.mark.parametrize(
    "odd",
    [
        {"default": onnx.TensorProto(data_type=1, dims=[3], float_data=[1])},
        {"default": onnx.TensorProto(data_type=99)},
        {"default": onnx.TensorProto(data_type=1, data_location="EXTERNAL")},
        {"dtype": "opaque(lab,thing)"},
    ],
)
def test_an_odd_schema_costs_no_other(import_beside_a_plain_op, odd):
    specs, warnings = import_beside_a_plain_op(**odd)
    assert list(specs) == ["Plain"] and "left out Odd" in warnings
