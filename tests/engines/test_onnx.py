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


@pytest.mark.parametrize(
    "opset", [1, 7, *range(13, onnx.defs.onnx_opset_version() + 1)]
)
def test_every_opset_generates(imported, tmp_path, opset):
    schemas = onnx.defs.get_all_schemas_with_history()
    names = {s.name for s in schemas if not s.domain and s.since_version <= opset}
    package = import_generated(imported("onnx", f"--opset={opset}"), tmp_path)
    assert set(wrappers(package)) == names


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
