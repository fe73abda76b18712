"""`gen-ops check-calls`."""

import itertools
import re
import sys
from pathlib import Path

import pytest
import yaml
from helpers import ROOT, python, run, write

pytestmark = pytest.mark.usefixtures("opdefs")


def check(cli, code, *flags):
    """The exit status, and each finding as its line, its severity and its message."""
    write(Path("user.py"), code)
    status, _, text = cli("check-calls", "user.py", "--definitions", "opdefs", *flags)
    found = re.findall(r"(?m)^user.py:(\d+):\d+: (\w+): (.*)", text)
    return status, [(int(line), severity, words) for line, severity, words in found]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (
            "norm(a, b, c)",
            "lab::norm needs 4 arguments, but this call gives 3 and lacks eps",
        ),
        (
            "scale(a, 1, True)",
            "takes at most 2 positional arguments, but this call gives 3",
        ),
        ("scale.default(a, gian=1)", "no argument 'gian'; did you mean 'gain'?"),
        ("scale(a, x=a)", "gets 'x' both by position and by keyword"),
        ("scale(a, *b, c, d)", "at most 2"),
        ("scale(*a, fats=1, **b)", "no argument 'fats'"),
        ("scale(a, **{'x': a})", "both by position"),
        ("scale(*[a, 1, True])", "at most 2"),
        ("add.out(*a)", "lacks out"),
        ("add(a)", "no overload fits: lab::add needs 2"),
    ],
)
def test_errors(cli, call, words):
    status, [(line, severity, message)] = check(
        cli, f"import torch\ntorch.ops.lab.{call}"
    )
    assert (status, line, severity) == (1, 2, "error") and words in message


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("norm(input, self.out, w, 1)", "'out' and 'input' look swapped"),
        ("scale(x=gain, gain=x)", "'x' and 'gain' look swapped"),
        ("scael(x)", "lab has no op 'scael'; did you mean 'scale'?"),
        ("add.Tensor(x, y)", "lab::add has no overload 'Tensor'"),
    ],
)
def test_warnings(cli, call, words):
    status, [(_, severity, message)] = check(cli, f"torch.ops.lab.{call}")
    assert (status, severity) == (0, "warning") and words in message


def test_it_refuses_just_what_pytorch_does(cli, lab):
    lab.define("f(int a, int b=1, *, int c, int d=2) -> ()")
    lab.define("f.more(int a, int b, int e) -> ()")
    lab.imported()
    subsets = (itertools.combinations("abcdez", n) for n in range(4))
    calls = [
        f"ops.{callee}({', '.join([*'1' * count, *(f'{k}=1' for k in keywords)])})"
        for keywords in itertools.chain(*subsets)
        for count in range(5)
        for callee in ("f", "f.default")
    ]

    def is_refused(call):
        try:
            eval(call, {"ops": lab.ops})
        except RuntimeError:
            return True
        return False

    _, found = check(cli, "\n".join([f"ops = torch.ops.{lab.name}", *calls]))
    refused = {line for line, call in enumerate(calls, 2) if is_refused(call)}
    assert {line for line, _, _ in found} == refused and 0 < len(refused) < len(calls)


ALIASES = """\
import torch as t
from torch import ops as all_ops
from elsewhere import torch

try:
    ops = t.ops.lab
except AttributeError:
    ops = None
scale: object = ops.scale
twice = ops
twice = other
first, second = second, first

ops.norm()  # wrong
all_ops.lab.norm()  # wrong
scale.default()  # wrong
getattr(ops, "norm")()  # wrong
torch.ops.lab.norm()
twice.norm()
first.norm()
t.ops.unknown.norm()
ops.norm(*args)
ops.norm(**keywords)
ops.norm.overloads()
[ops.norm() for ops in others]


def shadowed(ops):
    ops.norm()


def own():
    mine = ops.norm
    return lambda: mine()  # wrong


class Holder:
    ops = other

    def method(self):
        ops.norm()  # wrong
        self.ops.norm()
"""


def test_it_follows_aliases_that_are_certain(cli):
    wrong = [n for n, line in enumerate(ALIASES.split("\n"), 1) if "# wrong" in line]
    assert [line for line, _, _ in check(cli, ALIASES)[1]] == wrong


@pytest.mark.parametrize(
    "code",
    [
        "from ._ops import ops\nops.norm()",
        "from pkg._ops import ops as o\no.norm()",
        "from .. import _ops\n_ops.ops.norm()",
    ],
)
def test_ops_from(cli, code):
    assert check(cli, code) == (0, [])
    assert check(cli, code, "--ops-from", "._ops:ops")[0] == 1


def test_folders_settings_and_skipped_ops(cli):
    write(Path("pyproject.toml"), '[tool.gen-ops]\npaths = ["opdefs"]\noutput = "out"')
    renamed = "{name: norm, visibility: skip, attrs: [{name: eps, default: 1}]}"
    write(Path("opdefs/own.yaml"), f"overrides: [{renamed}]")
    for name in ("src/a.py", "src/env/lib/b.py", "src/.hidden/c.py"):
        write(Path(name), "torch.ops.lab.norm(a, b, c)\ntorch.ops.lab.scale(a)")
    write(Path("src/env/pyvenv.cfg"), "")
    assert cli("check-calls", "src")[:2] == (1, "2 calls in 1 file: 1 error\n")


@pytest.mark.parametrize(
    "data", [b"def f(:\n", b"\xff\xfe", b"x = 1\0", b"(" * 999, b"# coding: hex"]
)
def test_a_file_that_does_not_parse_costs_no_other(cli, data):
    Path("bad.py").write_bytes(data)
    write(Path("user.py"), "torch.ops.lab.norm()")
    status, _, text = cli("check-calls", "bad.py", "user.py", "--definitions", "opdefs")
    assert status == 2 and text.count("error:") == 2
    assert "Python cannot parse this file" in text and "user.py:1:1" in text


def test_the_hook_runs_without_pytorch():
    hook = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_bytes())[-1]
    Path("user.py").write_bytes(
        "# coding: cp1252\r\né = torch.ops.lab.norm()".encode("cp1252")
    )
    run(
        sys.executable,
        *hook["entry"].split()[1:],
        "--definitions=opdefs",
        "user.py",
        status=1,
    )
    code = (
        "import sys; sys.modules['torch'] = None; from gen_ops.cli import main\n"
        "print(main(['check-calls', 'user.py', '--definitions', 'opdefs']))"
    )
    assert python("-c", code).endswith("1 error\n1\n")
