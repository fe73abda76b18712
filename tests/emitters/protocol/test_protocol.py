"""`--style protocol`: `torch.ops` itself at run time, and typed to an editor."""

import inspect
import re
import sys
import typing
from pathlib import Path

import pytest
from helpers import python, write
from torch_files import assert_mergeable, load_file, source_of

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.slow

OVERRIDES = """
- name: scale
  summary: Multiplies `signal` by `g`.
  endpoints: [louder]
  methods: [louder]
  signature: (x, *, g)
  inputs: [{name: x, rename_to: signal, description: The samples.}]
  attrs: [{name: g, description: The factor.}]
- {name: mute, visibility: skip, attrs: [{name: to, default: 9}]}
- {name: bias, inputs: [{name: b, default: null}]}
"""

CALLER = """\
import torch
from MODULE import LAB as ops

x = torch.ones(1)
reveal_type(ops.scale(x))
reveal_type(ops.scale(x, g=x))
reveal_type(ops.scale.default(x, g=3.0))
reveal_type(ops.scale.int(self=2))
ops.mute(x, 1, to=2, **{"lambda": 3})
ops.bias(x, None, causal=True)
ops.scale.default(x, gain=3.0)  # wrong
ops.scale.Tensor(x, 2.0)  # wrong
ops.scale("x")  # wrong
ops.louder(x)  # wrong
ops.mute(x, from_=1, to=2)  # wrong
ops.mute(x, 1)  # wrong
ops.bias(x)  # wrong
ops.bias(x, None, causal=None)  # wrong
"""


@pytest.fixture
def typed(lab):
    lab.define("scale(Tensor x, float g=2.0) -> Tensor", lambda x, g=2.0: x * g)
    lab.define("scale.Tensor(Tensor x, Tensor g) -> Tensor", lambda x, g: x * g)
    lab.define("scale.int(int self) -> int[]", lambda self: [self])
    lab.define("mute(Tensor(a!) x, int from, int to, *, int lambda=1) -> ()")
    lab.define("bias(Tensor x, Tensor? b, bool causal=None) -> ()")
    return lab.imported(OVERRIDES, style="protocol")


def test_the_name_is_the_namespace_itself(lab, typed):
    assert typed.__all__ == [lab.name] and getattr(typed, lab.name) is lab.ops
    assert_mergeable(typed)


@pytest.mark.parametrize(
    "command",
    [["mypy", "--strict"], ["pyright", "--pythonpath", sys.executable]],
    ids=lambda command: command[0],
)
def test_type_checkers_see_the_engines_names(lab, typed, command):
    code = CALLER.replace("MODULE", typed.__name__).replace("LAB", lab.name)
    write(lab.folder / "caller.py", code)
    report = python("-m", *command, "caller.py", cwd=lab.folder, status=1)
    wrong = {n for n, line in enumerate(code.splitlines(), 1) if "# wrong" in line}
    assert set(map(int, re.findall(r"caller.py:(\d+):.* error", report))) == wrong
    revealed = re.findall(r'caller.py:[5-8]:.* is "(.*)"', report)
    assert [re.sub(r"\w+\.", "", t) for t in revealed] == [*["Tensor"] * 3, "list[int]"]


def test_it_takes_docs_from_overrides_in_the_engines_names(typed):
    assert inspect.getdoc(typed._Scale.default) == (
        "Multiplies `x` by `g`.\n\nArgs:\n    x: The samples.\n    g: The factor."
    )
    assert '    mute: _Mute\n    """Writes to `x`."""' in source_of(typed)


def test_ops_from_keeps_its_name(cli, tmp_path):
    write(tmp_path / "a.yaml", "ops: [{name: neg, domain: any_name}]")
    write(tmp_path / "pkg/_ops.py", "import torch\n\nops = torch.ops.aten\n")
    write(tmp_path / "pkg/__init__.py", "")
    flags = "--backend", "torch", "--style", "protocol", "--ops-from", "._ops:ops"
    assert cli("generate", "a.yaml", "-o", "pkg/typed.py", *flags).status == 0
    code = "import torch, pkg.typed as t; print(t.__all__, t.ops is torch.ops.aten)"
    assert python("-c", code) == "['ops'] True\n"
    assert_mergeable(tmp_path / "pkg")


def test_several_namespaces_and_an_op_that_python_cannot_name(cli):
    text = (
        "ops: [{name: f, domain: torch}, {name: f, domain: _C}, {name: is, domain: _C}]"
    )
    write(Path("a.yaml"), text)
    flags = "--backend", "torch", "--style", "protocol"
    assert "_C::is has no type" in cli("generate", "a.yaml", "-o", "t.py", *flags).err
    code = "import torch, t; print(t._C is torch.ops._C, t.torch is torch.ops.torch)"
    assert python("-c", code) == "True True\n"


def test_show_and_diff_describe_the_engine(cli):
    write(
        Path("pyproject.toml"), '[tool.gen-ops]\nbackend = "torch"\nstyle = "protocol"'
    )
    op = "ops: [{name: f, domain: lab, attrs: [{name: k, type: int, default: 1}]}]\n"
    write(Path("old/a.yaml"), op)
    write(Path("new/a.yaml"), op + "overrides: [{name: f, endpoints: [g]}]")
    assert cli("diff", "old", "new").out == "no changes\n"
    assert "def f(k: int = 1) -> None:" in cli("show", "lab.f", "new").out
    write(Path("new/a.yaml"), op.replace("1", "2"))
    assert "changed its default from 1 to 2" in cli("diff", "old", "new").out


def test_much_of_aten(imported):
    folder = imported(
        "torch", "--only=aten::[ar]*", "--only=__*", "--only=to", "--only=complex"
    )
    typed = load_file(folder, folder.parent, style="protocol")
    count = 0
    for name, packet in typing.get_type_hints(typed._AtenNamespace).items():
        for overload, method in vars(packet).items():
            if inspect.isfunction(method) and not overload.startswith("__"):
                schema = getattr(getattr(typed.aten, name), overload)._schema
                _, *ours = inspect.signature(method).parameters.values()
                for our, their in zip(ours, schema.arguments, strict=True):
                    assert our.name == their.name or our.kind is our.POSITIONAL_ONLY
                    assert (our.kind is our.KEYWORD_ONLY) == their.kwarg_only
                    assert (our.default is not our.empty) == their.has_default_value()
                assert typing.get_type_hints(method)
                count += 1
    schemas = (folder / "aten.yaml").read_text().count("\n  - name: ")
    assert count == schemas - 2 > 300  # two overloads are called `from`
    assert_mergeable(typed)
