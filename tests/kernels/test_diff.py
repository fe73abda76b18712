"""Which changes to kernels break a stored SavedModel or ONNX model."""

import json

import pytest
from helpers import write

OLD = """
ops:
  - name: f
    inputs:
      - {name: x, type: float32, shape: [..., n]}
      - {name: w, type: float32, shape: [n]}
      - {name: bias, type: float32, optional: true, differentiable: false}
      # more inputs
    outputs:
      - {name: y, type: float32, shape: [..., n]}
    attrs:
      - {name: eps, type: float, default: 0.5}
      # more attrs
    checks: [n > 0]
    gradient: x, w = f_grad(grad(y), x, w)
  - name: f_grad
    visibility: hidden
    inputs:
      - {name: dy, type: float32, shape: [..., m]}
      - {name: a, type: float32}
      - {name: b, type: float32}
    outputs: [{name: da, type: float32, like: a}, {name: db, type: float32, like: b}]
  - name: pick
    inputs: [{name: state, type: int32, shape: [size], ref: true}]
    outputs: [{name: index, type: int64, shape: [k]}]
    sizes: {k: {at_most: size}}
"""
GRAPHS, CALLERS = "breaks stored graphs", "breaks callers"
OPTIONAL = "- {name: new, type: int32, optional: true}"


@pytest.mark.parametrize("has_settings", [True, False])
@pytest.mark.parametrize(
    ("before", "after", "verdicts"),
    [
        ("n > 0", "n > 1", {GRAPHS, CALLERS}),
        ("checks: [n > 0]", "", set()),
        ("shape: [..., m]", "shape: [m]", {GRAPHS}),
        (
            "y, type: float32, shape: [..., n]",
            "y, type: float32, shape: [..., 2 * n]",
            {GRAPHS, CALLERS},
        ),
        ("y, type: float32, shape: [..., n]", "y, type: float32, like: x", set()),
        ("[size], ref: true}]", "[size]}]", {GRAPHS, CALLERS}),
        ("at_most: size", "at_most: 2 * size", {CALLERS}),
        ("default: 0.5", "default: 0.25", {GRAPHS, CALLERS}),
        ("# more attrs", "- {name: new, type: int, default: 1}", set()),
        ("# more attrs", "- {name: new, type: int}", {GRAPHS, CALLERS}),
        ("# more attrs", "- {name: y, type: int, default: 1}", {GRAPHS}),
        (
            "- {name: eps",
            "- {name: new, type: int, default: 1}\n      - {name: eps",
            {CALLERS},
        ),
        ("# more inputs", OPTIONAL, set()),
        ("- {name: bias", f"{OPTIONAL}\n      - {{name: bias", {GRAPHS, CALLERS}),
        (
            "{name: dy, type: float32, shape: [..., m]}",
            "{name: dy, type: float32, optional: true}",
            {GRAPHS},
        ),
        ("gradient: x, w = f_grad(grad(y), x, w)", "", {GRAPHS, CALLERS}),
        ("- name: pick", "- name: pick\n    visibility: skip", {GRAPHS, CALLERS}),
        ("- name: pick", "- name: pick\n    domain: other", {GRAPHS}),
        ("- name: f\n", "- name: f\n    batched: true\n", set()),
    ],
)
def test_verdicts(cli, tmp_path, has_settings, before, after, verdicts):
    if has_settings:
        write(
            tmp_path / "pyproject.toml",
            '[tool.gen-ops]\noutput = "lab"\nkernels = ["k.h"]',
        )
    assert before in OLD
    assert breaks(cli, tmp_path, OLD.replace(before, after)) == verdicts


def breaks(cli, folder, new, old=OLD):
    write(folder / "old.yaml", old)
    write(folder / "new.yaml", new)
    outcome = cli("diff", "old.yaml", "new.yaml", "--format", "json")
    return {change["class"] for change in json.loads(outcome.out)["changes"]} - {"safe"}


def test_stating_the_default_domain_or_renaming_a_size_changes_nothing(cli, tmp_path):
    write(
        tmp_path / "pyproject.toml", '[tool.gen-ops]\noutput = "lab"\nkernels = ["k.h"]'
    )
    new = OLD.replace("\n    inputs:", "\n    domain: lab\n    inputs:")
    new = new.replace("[size]", "[z]").replace("most: size", "most: z")
    assert breaks(cli, tmp_path, new) == set()


def test_renaming_an_input_breaks_only_callers(cli, tmp_path):
    new = OLD.replace("name: state", "name: other").replace("name: w,", "name: v,")
    assert breaks(cli, tmp_path, new.replace("x, w", "x, v")) == {CALLERS}


def test_the_first_dtype_of_a_type_that_an_optional_input_gives(cli, tmp_path):
    old = OLD.replace("bias, type: float32", "bias, type: T")
    old = old.replace("# more attrs", "- {name: T, type: type, allowed: [float32]}")
    for allowed, verdicts in ("float32, half", set()), ("half, float32", {GRAPHS}):
        assert (
            breaks(cli, tmp_path, old.replace("[float32]", f"[{allowed}]"), old)
            == verdicts
        )
