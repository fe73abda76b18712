import json

import jsonschema
import pytest
import yaml
from helpers import CASES, ROOT


def test_show_says_what_set_each_name_and_default(cli, monkeypatch):
    monkeypatch.chdir(ROOT)
    text = cli("show", "MaxPool").out
    assert text == cli("show", "max_pool").out == cli("show", "nn_ops.max_pool").out
    assert (
        "window: Sequence[int] = (1, 2, 2, 1)," in text and "Keeps the largest" in text
    )
    assert "attr 'ksize', renamed to 'window' at opdefs/overrides.yaml:" in text
    status, _, message = cli("show", "maxpol")
    assert status == 2 and "did you mean 'MaxPool'" in message


def test_show_explains_awkward_names(cli):
    text = cli("show", "twins", CASES / "awkward").out
    assert (
        "'lambda'; a Python keyword gains _; gains _ because another has the name"
        in text
    )
    assert "visibility is skip" in cli("show", "Gone", CASES / "awkward").out


@pytest.mark.slow
def test_the_schema_accepts_our_yaml_and_catches_mistakes(cli, imported):
    schema = json.loads(cli("schema").out)
    jsonschema.Draft7Validator.check_schema(schema)
    validator = jsonschema.Draft7Validator(schema)
    patterns = [
        "opdefs/*",
        "examples/**/*.yaml",
        "templates/**/*.yaml.txt",
        "tests/**/*.yaml",
    ]
    files = [f for p in patterns for f in ROOT.glob(p) if f.parent.name != "broken"]
    for file in (*files, *imported("onnx").iterdir()):
        for document in yaml.load_all(file.read_bytes(), yaml.CSafeLoader):
            validator.validate(document)
    validator.validate(
        {"ops": [{"name": "A", "attrs": [{"name": "a", "type": "list(graph)"}]}]}
    )
    for name in ("unknown_key", "tensorflow_spelling"):
        assert not validator.is_valid(
            yaml.safe_load((CASES / f"broken/{name}.yaml").read_bytes())
        )
    assert all(
        key["description"]
        for key in schema["properties"]["ops"]["items"]["properties"].values()
    )


def test_show_does_not_call_its_optional_path_required(cli):
    assert cli("show").err.endswith("required: OP\n")
