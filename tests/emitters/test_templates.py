import re

import pytest
from helpers import ROOT, folder_of, python, recorded, write

import gen_ops

EXTENDS = '{% extends "gen_ops/function.py.jinja" %}\n'


def test_blocks_can_be_replaced_and_go_through_black(build, tmp_path):
    body = "{% block body %}\n    print( {{ function.op_name | tojson }} , )\n{{ super() }}{% endblock %}"
    write(tmp_path / "templates/function.py.jinja", EXTENDS + body)
    ops = build("""ops: [{name: 'A"'}]""", templates=tmp_path / "templates")
    assert recorded(ops.a_).op == 'A"'
    assert "print(" in (folder_of(ops) / "ops.py").read_text()
    python("-m", "black", "--check", folder_of(ops))


def test_every_documented_variable_exists(build, tmp_path):
    variables = re.findall(
        r"`((?:module|function)\.\w+)`", (ROOT / "docs/templates.md").read_text()
    )
    uses = "".join(f"# {{{{ {name} | string | length }}}}\n" for name in variables)
    write(
        tmp_path / "t/function.py.jinja",
        f"{EXTENDS}{{% block decorators %}}\n{uses}{{% endblock %}}",
    )
    source = (
        folder_of(build("ops: [{name: A}]", templates=tmp_path / "t")) / "ops.py"
    ).read_text()
    assert len(re.findall(r"(?m)^# \d+$", source)) == len(variables) > 10


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        (
            "function",
            "{% block body %}\n{{ function.nmae }}{% endblock %}",
            ":3:1: error: .*nmae",
        ),
        ("function", "\n{% block body %}{% if %}", ":3:1: error"),
        (
            "function",
            "{% block decorator %}{% endblock %}",
            ":2:1: .*mean 'decorators'",
        ),
        (
            "function",
            "{% block body %}\n    return return\n{% endblock %}",
            ":3:1: .*invalid Python",
        ),
        (
            "function",
            "{% if true %}{% block decorator %}# mark{% endblock %}{% endif %}",
            ":2:1: .*mean 'decorators'",
        ),
        ("function", "# mark\n", ":[12]:1: .*text outside a block is never written"),
        ("function", "{{ function.name }}", ":2:1: .*text outside a block"),
        ("function", "{% for _ in [1] %}# mark{% endfor %}", ":2:1: .*outside a block"),
        (
            "function",
            "{% filter upper %}mark{% endfilter %}",
            ":2:1: .*outside a block",
        ),
        (
            "function",
            "{% block body %}{% include '../ops.yaml' %}{% endblock %}",
            ":2:1: .*no such template in the templates folder",
        ),
        ("functions", "", ": error: .*mean 'function.py.jinja'"),
    ],
)
def test_mistakes_have_a_place(cli, tmp_path, name, text, message):
    write(tmp_path / "ops.yaml", "ops: [{name: A}]")
    write(tmp_path / f"t/{name}.py.jinja", EXTENDS + text)
    status, _, found = cli("generate", "ops.yaml", "-o", "out", "--templates", "t")
    assert status == 2 and re.match(f"t/{name}.py.jinja{message}", found)
    assert not (tmp_path / "out").exists()


def test_a_block_on_one_line_ends_that_line(build, tmp_path):
    module = EXTENDS.replace("function", "module")
    write(
        tmp_path / "t/module.py.jinja",
        module + "{% block header %}# Mine{% endblock %}",
    )
    decorator = "{% block decorators %}@staticmethod{% endblock %}"
    write(tmp_path / "t/function.py.jinja", EXTENDS + decorator)
    ops = build("{description: Kept., ops: [{name: A}]}", templates=tmp_path / "t")
    assert ops.__doc__ == "Kept." and type(ops.a) is staticmethod


@pytest.mark.slow
@pytest.mark.parametrize(
    "footer",
    ["X=1", "import os", "# note", '"""text """', "# fmt: off\nX=1", "def f():..."],
)
def test_custom_output_is_a_fixed_point_of_black(tmp_path, footer):
    module = EXTENDS.replace("function", "module")
    write(
        tmp_path / "t/module.py.jinja",
        f"{module}{{% block footer %}}{footer}{{% endblock %}}",
    )
    after = f"{{% block body %}}{{{{ super() }}}}{footer}{{% endblock %}}"
    write(tmp_path / "t/function.py.jinja", EXTENDS + after)
    gen_ops.generate(
        ROOT / "tests/goldens/opdefs/shapes.yaml",
        tmp_path / "out",
        templates=tmp_path / "t",
    )
    python("-m", "black", "--check", "--diff", tmp_path / "out")


def test_a_file_outside_the_folder_is_not_included(cli, tmp_path):
    """Neither the cache nor a depfile would notice that it changed."""
    notice = write(tmp_path / "NOTICE", "# Mine")
    block = f'{{% block decorators %}}{{% include "{notice}" %}}{{% endblock %}}'
    write(tmp_path / "t/function.py.jinja", EXTENDS + block)
    write(tmp_path / "ops.yaml", "ops: [{name: A}]")
    status, _, message = cli("generate", "ops.yaml", "-o", "out", "--templates", "t")
    assert (
        status == 2 and f"no such template in the templates folder: {notice}" in message
    )


def test_what_writes_nothing_may_stand_outside_a_block(build, tmp_path):
    text = """\
{# A comment. #}
{% set word = "Mine" %}{% set line %}# {{ word }}{% endset %}
{% macro mark() %}{{ line }}{% endmacro %}

{% block decorators %}{{ mark() }}{% endblock %}
"""
    write(tmp_path / "t/function.py.jinja", EXTENDS + text)
    ops = build("ops: [{name: A}]", templates=tmp_path / "t")
    assert "# Mine\ndef a(" in (folder_of(ops) / "ops.py").read_text()
