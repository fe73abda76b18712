"""One file is an output like any other."""

import sys
import zipfile
from pathlib import Path

import pytest
from helpers import commit_all, python, run, write

SETTINGS = """\
[project]
name = "lab"
version = "1"
[tool.hatch.build.hooks.gen-ops]
[tool.gen-ops]
paths = ["opdefs"]
output = "lab/ops.py"
backend = "torch"
style = "plain"
"""
SPAN = """\
ops:
  - name: span
    domain: lab
    inputs: [{name: x, type: any}]
    outputs: [{name: low, type: any}, {name: high, type: any}]
    attrs: [{name: dtype, type: type, default: int64}]
"""
OUTPUT = Path("lab/ops.py")


@pytest.fixture(autouse=True)
def project(cli):
    write(Path("pyproject.toml"), SETTINGS)
    write(Path("opdefs/lab.yaml"), SPAN)
    write(Path("lab/__init__.py"), "")


def test_checking_and_the_cache_notice_each_change(cli):
    assert cli("--check").status == 1 and not OUTPUT.exists()
    assert cli().out == "lab/ops.py: 1 op, 1 file written\n"
    assert cli("--check") == (0, "lab/ops.py: 1 op, up to date\n", "")
    good = OUTPUT.read_text()
    OUTPUT.write_text(f"{good}edited = True\n")
    assert "-edited = True" in cli("--check").out
    assert cli().status == 0 and OUTPUT.read_text() == good
    write(Path("pyproject.toml"), f'{SETTINGS}ops-from = "._C:ops"')
    assert cli("--check").status == 1
    assert (
        cli().status == 0 and "return ops.span.default(x, dtype)" in OUTPUT.read_text()
    )
    assert sorted(path.name for path in Path("lab").iterdir()) == [
        "__init__.py",
        "ops.py",
    ]


def test_it_never_replaces_a_hand_written_file(cli):
    OUTPUT.write_text("mine = 1\n")
    status, _, message = cli()
    assert status == 2 and "will not replace" in message
    assert OUTPUT.read_text() == "mine = 1\n"


def test_it_shares_a_folder_with_other_outputs(cli):
    Path("lab/__init__.py").unlink()
    targets = """
    [[tool.gen-ops.targets]]
    [[tool.gen-ops.targets]]
    output = "lab/typed.py"
    style = "protocol"
    """
    write(Path("pyproject.toml"), SETTINGS + targets)
    assert cli().status == 0
    assert cli("generate", "opdefs", "-o", "lab", "--style", "chain").status == 0
    assert cli("--check").status == 0


def test_the_depfile_names_the_file(cli):
    assert cli("--depfile", "ops.d").status == 0
    target, needs = Path("ops.d").read_text().split(":", 1)
    assert target == "lab/ops.py" and "opdefs/lab.yaml" in needs


def test_black_settings_apply(cli):
    write(Path("pyproject.toml"), f"{SETTINGS}[tool.black]\nline-length = 40")
    assert cli().status == 0
    python("-m", "black", "--check", OUTPUT)
    assert "default(\n" in OUTPUT.read_text()


@pytest.mark.slow
def test_the_hatchling_hook_ships_it():
    write(Path(".gitignore"), "ops.py\n*.so")
    write(Path("pyproject.toml"), f'{SETTINGS}libraries = ["k.so"]')
    Path("lab/k.so").touch()
    python("-m", "hatchling", "build", "-t", "wheel")
    (wheel,) = Path("dist").glob("*.whl")
    assert {"lab/ops.py", "lab/k.so"} <= set(zipfile.ZipFile(wheel).namelist())
    assert not wheel.name.endswith("-any.whl")


@pytest.mark.slow
def test_pre_commit_wants_it_added():
    hook = sys.executable, "-m", "gen_ops.cli.pre_commit"
    commit_all(".")
    run(*hook, status=1)
    run("git", "add", ".")
    assert "up to date" in run(*hook)


def test_templates_have_the_blocks_and_variables_of_the_default_style(cli):
    write(
        Path("own/function.py.jinja"),
        """\
        {% extends "gen_ops/function.py.jinja" %}
        {% block decorators %}@torch.no_grad(){% endblock %}
        {% block body %}
            print({{ function.op_name | tojson }}, {{ function.parameters | join(", ") }})
        {{ function.body }}
        {% endblock %}
        """,
    )
    write(
        Path("own/module.py.jinja"),
        """\
        {% extends "gen_ops/module.py.jinja" %}
        {% block header %}# Licensed to all.{% endblock %}
        {% block footer %}{{ module.exports }}{% endblock %}
        """,
    )
    assert cli("--templates", "own").status == 0
    code = OUTPUT.read_text()
    assert code.splitlines()[1] == "# Licensed to all."
    assert "@torch.no_grad()\ndef span(" in code
    assert code.endswith(
        '    print("span", x, dtype)\n    return torch.ops.lab.span.default(x, dtype)\n'
        '\n\n__all__ = ["span"]\n'
    )
    write(Path("own/function.py.jinja"), "def (")
    assert cli("--templates", "own").err.startswith("own/function.py.jinja:1:")


def test_show_spells_pytorchs_classes_as_the_file_does(cli):
    write(
        Path("opdefs/lab.yaml"),
        SPAN.replace("type, default: int64", "object(torch.SymInt)"),
    )
    assert "(x: torch.Tensor, dtype: torch.SymInt)" in cli("show", "span").out


def test_show_and_docs_describe_the_style(cli):
    assert cli("docs", "-o", "site").status == 0
    for text in (cli("show", "span").out, Path("site/functions.md").read_text()):
        assert "dtype: torch.dtype = torch.int64" in text
        assert "-> tuple[torch.Tensor, torch.Tensor]" in text and "Result" not in text


@pytest.mark.parametrize(
    ("change", "breaks"),
    [
        (
            SPAN + "overrides: [{name: span, outputs: [{name: low, rename_to: a}]}]",
            False,
        ),
        ("module: elsewhere\n" + SPAN, False),
        (SPAN.replace("int64", "int32"), "from torch.int64 to torch.int32"),
        (
            SPAN + "overrides: [{name: span, endpoints: [range]}]",
            "span renamed to range",
        ),
        (
            SPAN.replace("low", "@").replace("high", "low").replace("@", "high"),
            "from (low, high) to (high, low)",
        ),
    ],
)
def test_diff_describes_the_style(cli, change, breaks):
    write(Path("old/lab.yaml"), SPAN)
    write(Path("opdefs/lab.yaml"), change)
    status, text, _ = cli("diff", "old", "opdefs")
    assert (status == 1 and breaks in text) if breaks else status == 0
