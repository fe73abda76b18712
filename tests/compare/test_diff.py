import json

import pytest
from helpers import commit_all, write

from gen_ops.compare import CALLERS, GRAPHS

BOTH, NONE = {CALLERS, GRAPHS}, set()
C, G = {CALLERS}, {GRAPHS}


def op(fields="", override=""):
    return f"{{ops: [{{name: A, {fields}}}], overrides: [{{name: A, {override}}}]}}"


def attr(fields, override=""):
    return op(f"attrs: [{{name: a, {fields}}}]", f"attrs: [{{name: a, {override}}}]")


def arg(key, fields="type: int32", attrs=""):
    return op(f"{key}: [{{name: x, {fields}}}], attrs: [{attrs}]")


X, Y = "{name: x, type: bool}", "{name: y, type: bool}"
INT, ONE = attr("type: int"), attr("type: int, default: 1")
TYPED = arg("inputs", "type: T", "{name: T, type: type, default: int32}")

XY, OUT = f"inputs: [{X}, {Y}]", "outputs: [{name: x, type: 'value(%s)'}]"
MANY = "inputs: [{name: x, type: %s, variadic: true}]"


def signed(signature, key="signature", members=XY):
    return op(f"{members}, {key}: '{signature}'")


# An old and a new version, what the edit breaks, and what undoing it breaks.
RULES = {
    "op added": ("ops: []", op(), NONE, BOTH),
    "alias added": (op(), op("endpoints: [a, b]"), NONE, C),
    "a list output becomes a tuple": (
        arg("outputs", "type: int32, variadic: true"),
        arg("outputs", "type: int32, variadic: true, tuple: true"),
        C,
        C,
    ),
    "function renamed": (op(), op("endpoints: [b]"), C, C),
    "function moved": (op(), op("endpoints: [m.a]"), C, C),
    "hidden": (op(), op(override="visibility: hidden"), C, NONE),
    "skipped": (op(), op(override="visibility: skip"), C, NONE),
    "names swapped": (
        "ops: [{name: A}, {name: B}]",
        "ops: [{name: A, endpoints: [b]}, {name: B, endpoints: [a]}]",
        C,
        C,
    ),
    "default of T overridden": (
        TYPED,
        TYPED.replace("A, }", "A, attrs: [{name: T, default: int64}]}"),
        C,
        C,
    ),
    "deprecated": (op(), op("deprecated: Old."), NONE, NONE),
    "docs": (op(), op("summary: New."), NONE, NONE),
    "stateful": (op(), op("stateful: true"), NONE, NONE),
    "version": (op("version: 1"), op("version: 2"), NONE, NONE),
    "attr added with default": (op(), ONE, NONE, BOTH),
    "optional attr added": (op(), attr("type: int, optional: true"), NONE, BOTH),
    "required attr added": (op(), INT, BOTH, BOTH),
    "attr type": (INT, attr("type: string"), BOTH, BOTH),
    "int to float": (INT, attr("type: float"), G, BOTH),
    "parameter renamed": (INT, attr("type: int", "rename_to: b"), C, C),
    "default added, so keyword-only": (INT, ONE, C, BOTH),
    "engine default": (ONE, attr("type: int, default: 2"), BOTH, BOTH),
    "overridden default": (ONE, attr("type: int, default: 1", "default: 2"), C, C),
    "engine default under an override": (
        ONE,
        attr("type: int, default: 2", "default: 1"),
        G,
        G,
    ),
    "sign of zero": (
        attr("type: float, default: 0"),
        attr("type: float, default: -0.0"),
        BOTH,
        BOTH,
    ),
    "allowed widened": (
        attr("type: int, allowed: [1]"),
        attr("type: int, allowed: [1, 2]"),
        NONE,
        BOTH,
    ),
    "allowed dropped": (attr("type: int, allowed: [1]"), INT, NONE, BOTH),
    "minimum lowered": (
        attr("type: int, minimum: 2"),
        attr("type: int, minimum: 1"),
        NONE,
        BOTH,
    ),
    "minimum dropped": (attr("type: int, minimum: 0"), INT, NONE, BOTH),
    "input added": (op(), arg("inputs"), BOTH, BOTH),
    "optional input added": (
        op(),
        arg("inputs", "type: int32, optional: true"),
        NONE,
        BOTH,
    ),
    "input made optional": (
        arg("inputs"),
        arg("inputs", "type: int32, optional: true"),
        NONE,
        BOTH,
    ),
    "input dtype": (arg("inputs"), arg("inputs", "type: int64"), BOTH, BOTH),
    "dtype to defaulted T": (
        arg("inputs"),
        arg("inputs", "type: T", "{name: T, type: type, default: int32}"),
        NONE,
        BOTH,
    ),
    "dtype to other T": (
        arg("inputs"),
        arg("inputs", "type: T", "{name: T, type: type, default: int64}"),
        G,
        BOTH,
    ),
    "tensor to list of one": (
        arg("inputs"),
        arg("inputs", "type: int32, count: N", "{name: N, type: int, default: 1}"),
        C,
        BOTH,
    ),
    "input loses ref": (
        arg("inputs", "type: int32, ref: true"),
        arg("inputs"),
        NONE,
        G,
    ),
    "output gains ref": (
        arg("outputs"),
        arg("outputs", "type: int32, ref: true"),
        NONE,
        G,
    ),
    "engine renames an input": (
        op(f"inputs: [{X}]"),
        op("inputs: [{name: y, type: bool, rename_to: x}]"),
        NONE,
        NONE,
    ),
    "engine renames an output": (op(f"outputs: [{X}]"), op(f"outputs: [{Y}]"), G, G),
    "inputs moved": (
        op(f"inputs: [{X}, {Y}]"),
        op(f"inputs: [{X}, {Y}], arg_order: [y, x]"),
        C,
        C,
    ),
    "output added": (op(f"outputs: [{X}]"), op(f"outputs: [{X}, {Y}]"), BOTH, BOTH),
    "field renamed": (
        op(f"outputs: [{X}, {Y}]"),
        op(f"outputs: [{X}, {Y}]", "outputs: [{name: y, rename_to: z}]"),
        C,
        C,
    ),
    "positional-only": (signed("(x, y)"), signed("(x, /, y)"), C, NONE),
    "keyword-only": (signed("(x, y)"), signed("(x, *, y)"), C, NONE),
    "positional-only renamed": (
        signed("(x, /, y)"),
        op(f"{XY}, signature: '(x, /, y)'", "inputs: [{name: x, rename_to: z}]"),
        NONE,
        NONE,
    ),
    "starred": (
        signed("(x)", members=MANY % "any"),
        signed("(*x)", members=MANY % "any"),
        C,
        C,
    ),
    "engine's order": (
        signed("(x, y)", "order"),
        signed("(y, x)", "order"),
        BOTH,
        BOTH,
    ),
    "overload added": (op(), "ops: [{name: A}, {name: A, overload: b}]", NONE, BOTH),
    "method added": (op(XY), op(f"{XY}, methods: [__mul__]"), NONE, C),
    "method moved": (
        f"ops: [{{name: A, {XY}, methods: [m]}}, {{name: B, {XY}}}]",
        f"ops: [{{name: A, {XY}}}, {{name: B, {XY}, methods: [m]}}]",
        C,
        C,
    ),
    "a hidden op's method": (
        op(f"{XY}, methods: [m], visibility: hidden"),
        op(
            f"{XY}, methods: [m], visibility: hidden",
            "inputs: [{name: y, rename_to: z}]",
        ),
        C,
        C,
    ),
    "scalars added": (
        arg("inputs"),
        arg("inputs", "type: int32, scalars: [int]"),
        NONE,
        BOTH,
    ),
    "items may be none": (op(MANY % "any"), op(MANY % "any | none"), NONE, BOTH),
    "output may be none": (
        arg("outputs"),
        arg("outputs", "type: int32 | none"),
        BOTH,
        NONE,
    ),
    "union widened": (INT, attr("type: list(int) | int"), NONE, BOTH),
    "none added": (INT, attr("type: int | none"), NONE, BOTH),
    "int to number": (INT, attr("type: number"), NONE, BOTH),
    "nested": (attr("type: list(int)"), attr("type: list(list(int))"), BOTH, BOTH),
    "class": (attr("type: object(a.B)"), attr("type: object(a.C)"), BOTH, BOTH),
    "group widened": (
        attr("type: type, allowed: [signed]"),
        attr("type: type, allowed: [integer]"),
        NONE,
        BOTH,
    ),
    "own dtype added": (
        op(),
        op().replace("{ops", "{dtypes: [posit], ops"),
        NONE,
        BOTH,
    ),
    "value widened": (op(OUT % "int"), op(OUT % "int | none"), BOTH, NONE),
    "tensor to value": (arg("outputs"), op(OUT % "int"), BOTH, BOTH),
    "output_count dropped": (
        op(MANY.replace("in", "out", 1) % "any"),
        op(MANY.replace("in", "out", 1) % "any", "output_count: false"),
        C,
        NONE,
    ),
    "own key": (op("x-a: 1"), op("x-a: 2"), NONE, NONE),
    "result class renamed": (
        op(f"outputs: [{X}, {Y}]"),
        op(f"outputs: [{X}, {Y}], endpoints: [b, a]"),
        C,
        C,
    ),
}


def changes(cli, old, new):
    status, text, _ = cli("diff", old, new, "--format", "json")
    report = json.loads(text)
    assert status == report["breaking"]
    return report["changes"]


def broken(found):
    return {change["class"] for change in found} - {"safe"}


@pytest.mark.parametrize("rule", RULES)
def test_each_rule_in_each_direction(cli, tmp_path, rule):
    old, new, forwards, backwards = RULES[rule]
    old, new = write(tmp_path / "old.yaml", old), write(tmp_path / "new.yaml", new)
    assert changes(cli, old, new) and not changes(cli, new, new)
    assert broken(changes(cli, old, new)) == forwards
    assert broken(changes(cli, new, old)) == backwards


def test_the_settings_decide_what_is_positional(cli, tmp_path):
    old, new = write(tmp_path / "old.yaml", op()), write(tmp_path / "new.yaml", ONE)
    write(
        tmp_path / "pyproject.toml",
        "[[tool.gen-ops.targets]]\npaths = ['.']\npositional-attrs = true",
    )
    assert "parameter name moved from position 1 to 2" in cli("diff", old, new).out


def test_git_revisions(cli, tmp_path, monkeypatch):
    write(tmp_path / "lib/op défs/sub/ops.yaml", INT)
    commit_all(tmp_path)
    write(tmp_path / "lib/op défs/sub/ops.yaml", op())
    status, text, _ = cli("diff", "main:lib/op défs", "lib/op défs")
    assert status == 1
    assert (
        "main:lib/op défs/sub/ops.yaml:1:33: breaks stored graphs: A: attr 'a' removed"
        in text
    )
    monkeypatch.chdir("lib")
    assert cli("diff", "HEAD:op défs/", "main:lib").out == "no changes\n"
    assert cli("diff", "main:op défs/sub/ops.yaml", "op défs").status == 1
    assert "no revision 'mian'" in cli("diff", "mian:lib", ".").err
    assert "has no file or folder" in cli("diff", "main:absent", ".").err


def test_two_tensorflow_releases(cli, corpus, imported):
    old, new = (
        imported("tensorflow", corpus / f"ops-{v}.pbtxt") for v in ("2.18", "2.21")
    )
    forwards, backwards = changes(cli, old, new), changes(cli, new, old)
    assert [change["message"] for change in forwards].count("op added") == 11
    assert broken(forwards) == NONE
    assert len({c["op"] for c in backwards if c["class"] == GRAPHS}) == 11 + 19


@pytest.mark.slow
def test_two_onnx_opsets(cli, imported):
    pytest.importorskip("onnx")
    old, new = (imported("onnx", f"--opset={n}") for n in (17, 18))
    assert (
        "ReduceMean: attr 'axes' went from attr to input" in cli("diff", old, new).out
    )


def test_git_follows_links_to_folders_and_starts_here(cli, tmp_path, monkeypatch):
    write(tmp_path / "opdefs/root.yaml", "ops: [{name: Root}]")
    write(tmp_path / "shared/s.yaml", "ops: [{name: A}, {name: B}]")
    (tmp_path / "sub/opdefs").mkdir(parents=True)
    (tmp_path / "sub/opdefs/shared").symlink_to("../../shared")
    (tmp_path / "sub/opdefs/itself").symlink_to(".")
    commit_all(tmp_path)
    monkeypatch.chdir("sub")
    assert cli("diff", "main:opdefs", "opdefs").out == "no changes\n"
    write(tmp_path / "shared/s.yaml", "ops: [{name: A}]")
    assert "B: op removed" in cli("diff", "main:opdefs", "opdefs").out
