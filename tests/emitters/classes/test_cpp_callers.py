"""What the compiler tells a caller: deprecations, and members from users' templates."""

import re

import pytest
from cpp_tools import diagnostics, generate
from helpers import ROOT, write

DEFINITIONS = """
x-owner: lab
ops:
  - name: Gone
    deprecated: Use "é" with `in`??/
    endpoints: [Gone, AlsoGone]
    inputs: [{name: in, type: any, rename_to: x, x-unit: m}]
    attrs: [{name: k, type: int, default: 1}]
  - name: Kept
    x-cost: 3
    endpoints: [{name: Old, deprecated: true}, New, {name: more.New, deprecated: true}]
"""
CALLER = """\
#include "lab/ops.cc"
#include "lab/more.h"
void Call(const tensorflow::Scope& scope) {
  auto a = lab::Gone(scope, 1);
  auto b = lab::AlsoGone(scope, 1);
  auto c = lab::Old(scope);
  auto d = lab::New(scope);
  static_assert(lab::New::kCost == 3 && lab::New::kOp == "Kept" && k_ops == 2);
}
"""
BLOCKS = {
    "class.h": {
        "comment": "/// Mine.",
        "members": "static constexpr int kCost = {{ op.extra.get('x-cost', 0) }};\n"
        "static constexpr absl::string_view kOp = {{ op.op_name | quoted }};",
    },
    "class.cc": {"body": "VLOG(1) << kOp;\n{{ super() }}"},
    "module.h": {
        "footer": "constexpr int k_{{ module.name }} = {{ module.classes | length }};"
    },
    "module.cc": {"includes": '{{ super() }}#include "absl/log/log.h"'},
    "all-ops.h": {"header": "// Mine."},
    "op-support.h": {"header": "// Mine."},
}


def write_templates(folder, blocks_by_name):
    for name, blocks in blocks_by_name.items():
        texts = (f"{{% block {b} %}}{t}{{% endblock %}}" for b, t in blocks.items())
        extends = f'{{% extends "gen_ops/{name}.jinja" %}}'
        write(folder / f"{name}.jinja", extends + "".join(texts))
    return folder


@pytest.mark.slow
def test_deprecations_warn_at_the_callers_line(tmp_path):
    templates = write_templates(tmp_path / "templates", BLOCKS)
    generate(
        write(tmp_path / "ops.yaml", DEFINITIONS), tmp_path / "lab", templates=templates
    )
    said = diagnostics(write(tmp_path / "caller.cc", CALLER))
    found = re.findall(r"(\w+\.\w+):(\d+):\d+: (?:warning|error): (.*)", said)
    assert [(file, int(line)) for file, line, _ in found] == [
        ("caller.cc", n) for n in (4, 5, 6)
    ], said
    assert re.search(r'deprecated: Use ".+" with `x`\?\?/', found[0][2])
    assert "deprecated: Use `New` instead." in found[2][2]
    for name in ("ops.h", "all-ops.h", "op-support.h"):
        assert "// Mine.\n" in (tmp_path / "lab" / name).read_text("utf-8")


def test_every_documented_variable_exists(tmp_path):
    page = (ROOT / "docs/cpp.md").read_text("utf-8")
    variables = dict.fromkeys(re.findall(r"`((?:op|module)\.\w+)`", page))
    shown = "".join(
        f"// {v}={{{{ {v} if '{v}' != 'module.classes' else {v} | length }}}}\n"
        for v in variables
    )
    templates = write_templates(tmp_path / "templates", {"class.h": {"comment": shown}})
    generate(
        write(tmp_path / "ops.yaml", DEFINITIONS), tmp_path / "lab", templates=templates
    )
    lines = re.findall(
        r"(?m)^// (\w+\.\w+)=(.*)", (tmp_path / "lab/ops.h").read_text("utf-8")
    )
    assert dict(lines[: len(variables)]) == {
        "module.name": "ops",
        "module.namespace": "lab",
        "module.classes": "2",
        "module.extra": "{'x-owner': 'lab'}",
        "op.name": "Gone",
        "op.op_name": "Gone",
        "op.parameters": "('x',)",
        "op.hidden": "False",
        "op.deprecated": "True",
        "op.extra": "{}",
        "op.parameter_extra": "{'x': {'x-unit': 'm'}}",
    }
