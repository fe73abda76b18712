"""`gen-ops adopt`: which functions it takes, and what it does to the files."""

import os
import re
from pathlib import Path

import pytest
from helpers import python, snapshot, write

pytestmark = pytest.mark.usefixtures("opdefs")

ADOPT = "adopt", "pkg/ops.py", "--definitions", "opdefs", "-o", "pkg/_generated.py"
GENERATE = (
    "generate",
    "opdefs",
    "-o",
    ADOPT[-1],
    "--backend",
    "torch",
    "--style",
    "plain",
)
FILE = Path("pkg/ops.py")

BEFORE = '''\
"""My ops."""

import torch

ops = torch.ops.lab


# scaling
def scale(x: torch.Tensor, gain: float, *, fast: bool = True) -> torch.Tensor:
    return ops.scale(x, gain=gain, fast=fast)


def halve(x: torch.Tensor) -> torch.Tensor:
    return scale(x, 0.5)


# Works on the last axis.
def layer_norm(
    x: torch.Tensor,
    # Must be contiguous.
    out: torch.Tensor,
    input: torch.Tensor | None = None,  # noqa: A002
) -> torch.Tensor:
    """Normalises `x`, and weights it by `input`.

    Args:
        x (Tensor): The values.

    Returns:
        The buffer.
    """
    # ruff: noqa: F841
    # Note: batch invariant
    torch.ops.lab.norm.default(out, x, input, 1e-6)
    return out


# skinny gemms
def wvSplitK(a, /, b, count, bias=None):
    result = ops.wvSplitK(a, b, bias, count, torch.half)
    return result
'''
AFTER = '''\
"""My ops."""

import torch

# ruff: noqa: F841
# ruff: noqa: PLC0414
from ._generated import (  # isort: skip
    layer_norm as layer_norm,
    scale as scale,
    wvSplitK as wvSplitK,
)

ops = torch.ops.lab


# scaling
def halve(x: torch.Tensor) -> torch.Tensor:
    return scale(x, 0.5)
'''


def project(code):
    write(Path("pkg/__init__.py"), "")
    write(FILE, code)


def test_it_shows_the_change_and_then_makes_it(cli):
    project(BEFORE)
    before = snapshot(Path())
    status, shown, _ = cli(*ADOPT)
    assert status == 0 and snapshot(Path()) == before
    assert "-def wvSplitK(" in shown and "+skip_others: true" in shown
    assert shown.endswith(
        '[tool.gen-ops]\npaths = ["opdefs"]\noutput = "pkg/_generated.py"\n'
        'backend = "torch"\nstyle = "plain"\n'
    )

    assert "adopted 3 functions" in cli(*ADOPT, "--write").out
    assert FILE.read_text() == AFTER
    generated = Path(ADOPT[-1]).read_text()
    assert re.findall(r"def (\w+)", generated) == ["layer_norm", "scale", "wvSplitK"]
    for words in (
        "Normalises `x`, and weights it by `input`.",
        "Works on the last axis.",
        "Note: batch invariant",
        "out: Must be contiguous.",
        "x: The values.",
        "The buffer.",
    ):
        assert words in generated
    assert (
        "  # skinny gemms\n  - name: wvSplitK"
        in Path("opdefs/adopted.yaml").read_text()
    )

    after = snapshot(Path())
    assert cli(*GENERATE, "--check").status == 0
    assert cli(*ADOPT, "--write").out == "pkg/ops.py: nothing to adopt\n"
    assert snapshot(Path()) == after
    assert cli("check-calls", "pkg", "--definitions", "opdefs").status == 0


SPY = """
import inspect, torch
from pkg import ops
library = torch.library.Library("lab", "DEF")
for schema in open("schemas.txt").read().split("\\n")[1:4]:
    library.define(schema)
    kernel = lambda *a, name=schema[5:9], **k: print(a, k) or (None if name == "norm" else a[0] + 1)
    library.impl(schema.partition("(")[0], kernel, "CPU")
a, b, c = map(torch.tensor, (1, 2, 3))
for f in (ops.scale, ops.layer_norm, ops.wvSplitK):
    print([(p.name, p.kind, p.default) for p in inspect.signature(f).parameters.values()])
print(ops.halve(a), ops.layer_norm(a, b), ops.layer_norm(a, b, c), ops.wvSplitK(a, b, 4))
"""


@pytest.mark.slow
def test_callers_and_the_real_ops_see_no_difference(cli):
    pytest.importorskip("torch")
    project(BEFORE)
    wanted = python("-c", SPY)
    assert cli(*ADOPT, "--write").status == 0
    assert python("-c", SPY) == wanted and "torch.float16" in wanted
    python("-m", "black", "--check", "pkg")
    python("-m", "ruff", "check", "--isolated", "--select", "I,F,E4,PLC", "pkg")


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("def f(x): return ops.scale(x.t())", "passes `x.t()`"),
        ("def f(x): return ops.scale(x, GAIN)", "passes `GAIN`"),
        ("def f(x, g=G): return ops.scale(x, g)", "g defaults to `G`"),
        ("def f(x): return ops.scale(x) + 1", "does more"),
        ("def f(x):\n assert x\n return ops.scale(x)", "does more"),
        ("async def f(x): return ops.scale(x)", "does more"),
        ("def f(x): return ops.scale(ops.scale(x))", "does more"),
        (
            "def f(x, unused): return ops.scale(x)",
            "never passes on its parameter unused",
        ),
        ("def f(x): return ops.add.default(x, x)", "repeats its parameter x"),
        ("def f(x, y): return ops.add(x, y)", "picks the overload"),
        ("def f(x): return ops.add.default(x, 1)", "wants a tensor"),
        ("def f(*args): return ops.scale(*args)", "*args"),
        ("def f(x): return ops.norm(x)", "its call is wrong: lab::norm needs 4"),
        ("def f(x): return ops.gone(x)", "definitions lack lab::gone"),
        ("@cache\ndef f(x): return ops.scale(x)", "decorator"),
        ("if new:\n def f(x): return ops.scale(x)", "top level"),
        ("def f(x): return ops.scale(x)\nf = wrap(f)", "another value"),
        (
            "def f(x):\n # fmt: off\n return ops.scale(x)",
            "applies to the code after it",
        ),
        ("def f(x):\n a, b, c = ops.pool(x)\n return a, b, c", "does more"),
        ("def f(x=None): return ops.scale(x)", "does not take None"),
        ("def f(x, g='a'): return ops.scale(x, g)", "expected a float"),
        ("def f(x, g):\n ops.scale(x, g)\n return g", "no input or output"),
        ("def f(x, dims=[1]): return ops.pool(x, dims)", "another default"),
        (
            "def g(o, x, w): ops.norm(o, x, w, 2.0)\ndef f(o, x, w): ops.norm(o, x, w, 1.0)",
            "g is the function of the same op",
        ),
    ],
)
def test_what_stays_costs_no_other(cli, code, reason):
    other = "def other(x, y, out): return ops.add(x, y, out=out)\n"
    project(f"import torch\nops = torch.ops.lab\n{code}\n{other}")
    status, text, _ = cli(*ADOPT, "--write")
    assert (
        status == 0
        and reason in re.search(r"pkg/ops.py:\d+:\d+: f stays, since (.*)", text)[1]
    )
    assert (
        "def other" not in FILE.read_text() and code.split("\n")[-1] in FILE.read_text()
    )
    assert "def f(" not in Path(ADOPT[-1]).read_text()


@pytest.mark.parametrize(
    ("function", "generated"),
    [
        (
            "def f(x, limit): ops.pool(x, [1, 2], limit)",
            "    torch.ops.lab.pool.default(x, (1, 2), limit)\n",
        ),
        (
            "def _f(x, dims): return ops.pool(dims, x)",
            "def _f(x: Sequence[int], dims: torch.Tensor)",
        ),
        ("def f(limit, x=(1,)): return ops.pool(limit, x)", ".default(limit, x, None)"),
        ("def f(x):\n a, b = ops.pool(x)\n return a, b", "return torch.ops.lab.pool"),
        ("def f(x, g=-torch.inf): return ops.scale(x, g)", "g: float = -inf"),
        (
            "def f(x, g=True): return ops.scale(x, g)\ndef h(x): return ops.scale(x)",
            "def h(",
        ),
        (
            "def f(y, x):\n 'Adds.'\n # `x` is added to `y`.\n return ops.add.default(y, x)",
            "`x` is added to `y`.",
        ),
        (
            'def f(x):\n """A.\n\n Args:\n  x (B, T): The rows.\n """\n return ops.scale(x)',
            "x: (B, T) The rows.",
        ),
        (
            "def f(x):\n return ops.scale(\n  x,  # noqa: E1 # fmt: NHWC\n  0.5,  # gain\n )\n\n # Last.",
            "`0.5`: gain.\n\n    Last.\n\n    Args:\n        x: fmt: NHWC\n",
        ),
        ("def f(x, gain=1): return ops.scale(x, gain)", "gain: float = 1.0"),
        (
            "def f(a, b):\n ops.norm(a, b, None, 1)\n return b, a",
            "(a, b, None, 1.0)\n    return b, a\n",
        ),
    ],
)
def test_rarer_forwarders(cli, function, generated):
    project(f"import torch\nops = torch.ops.lab\n{function}\n")
    assert "adopted 1 function" in cli(*ADOPT, "--write").out
    assert generated in Path(ADOPT[-1]).read_text()


SCALE = "def scale(x):\n    return torch.ops.lab.scale(x)\n"
POOL = "def pool(x):\n    return torch.ops.lab.pool(x)\n"


@pytest.mark.parametrize(
    ("head", "encoding", "ending"),
    [
        ("", "utf-8-sig", "\r\n"),
        ("# coding: latin-1\n", "latin-1", "\n"),
        ("", "utf-8", "\r"),
    ],
)
def test_it_keeps_encoding_line_endings_and_mode(cli, head, encoding, ending):
    def saved(text):
        return f"{head}import torch\n{text}".replace("\n", ending).encode(encoding)

    project("")
    FILE.write_bytes(saved(f"\n\n# Café.\n{SCALE}\n\né = '\f'"))
    FILE.chmod(0o750)
    assert cli(*ADOPT, "--write").status == 0
    new = "\n# ruff: noqa: PLC0414\nfrom ._generated import scale as scale  # isort: skip\n\né = '\f'"
    assert FILE.read_bytes() == saved(new) and FILE.stat().st_mode & 0o777 == 0o750
    assert "Café." in Path(ADOPT[-1]).read_text("utf-8")


def test_overrides_that_exist_are_kept_and_obeyed(cli):
    project(f"import torch\n{SCALE}{POOL}")
    own = "overrides: [{name: scale, summary: Mine.}, {name: pool, endpoints: [other]}]"
    write(Path("opdefs/adopted.yaml"), own)
    assert (
        "pool stays, since the generated function would be missing"
        in cli(*ADOPT, "--write").out
    )
    assert Path("opdefs/adopted.yaml").read_text() == own
    assert '"""Mine."""' in Path(ADOPT[-1]).read_text()

    write(Path("opdefs/adopted.yaml"), "overrides: []")
    assert "adopted 1 function" in cli(*ADOPT, "--write").out
    assert re.findall(r"def (\w+)", Path(ADOPT[-1]).read_text()) == ["pool", "scale"]
    assert cli(*GENERATE, "--check").status == 0


@pytest.mark.parametrize(
    ("file", "output", "imports", "wanted"),
    [
        ("pkg/ops.py", "pkg/sub/made.py", "import pkg.other", "pkg.sub.made"),
        ("pkg/sub/ops.py", "pkg/made.py", "", "..made"),
        ("pkg/__init__.py", "pkg/made.py", "", ".made"),
        ("ops.py", "made.py", "", "made"),
        ("ops.py", "pkg/made.py", "", "pkg.made"),
        ("pkg/bare/ops.py", "pkg/bare/made.py", "", ".made"),
        ("space/ops.py", "space/made.py", "from space import other", "space.made"),
        ("loose/ops.py", "loose/made.py", "from . import other", ".made"),
    ],
)
def test_the_import_is_spelt_like_the_files_own(cli, file, output, imports, wanted):
    for name in ("pkg/__init__.py", "pkg/sub/__init__.py"):
        write(Path(name), "")
    write(Path(file), f"import torch\n{imports}\n{SCALE}")
    assert (
        cli("adopt", file, "--definitions", "opdefs", "-o", output, "--write").status
        == 0
    )
    assert f"from {wanted} import scale as scale" in Path(file).read_text()


def test_ops_from_and_the_settings(cli):
    project("from ._ops import ops\n\n\ndef scale(x):\n    return ops.scale(x)\n")
    write(Path("pyproject.toml"), '[tool.gen-ops]\npaths = ["opdefs"]')
    text = cli("adopt", FILE, *ADOPT[-2:], "--ops-from", "._ops:ops", "--write").out
    assert "return ops.scale.default(x, 2.0, fast=False)" in Path(ADOPT[-1]).read_text()
    write(Path("pyproject.toml"), text[text.index("[tool") :])
    assert cli("--check").status == 0


def test_nothing_is_written_unless_all_can_be(cli, monkeypatch):
    project(f"import torch\n{SCALE}")
    before, replace = snapshot(Path()), os.replace

    def failing(source, target):
        if Path(target) == FILE:
            raise OSError(28, "No space left on device")
        replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", failing)
        assert cli(*ADOPT, "--write").status == 2
    assert snapshot(Path()) == before


@pytest.mark.parametrize(
    ("prepare", "words"),
    [
        (lambda cli: write(Path(ADOPT[-1]), "mine = 1"), "will not replace it"),
        (
            lambda cli: write(
                Path("pyproject.toml"),
                '[tool.gen-ops]\npaths = ["opdefs"]\noutput = "all"',
            ),
            "all would lose the ops that are not adopted",
        ),
        (
            lambda cli: write(
                Path("opdefs/a.yaml"), "{skip_others: true, overrides: [{name: pool}]}"
            ),
            "already choose the functions of an output",
        ),
        (
            lambda cli: write(FILE, "def f(:"),
            "pkg/ops.py:1:7: error: Python cannot parse",
        ),
    ],
)
def test_refusals(cli, prepare, words):
    project(f"import torch\n{SCALE}")
    prepare(cli)
    before = snapshot(Path("pkg")), snapshot(Path("opdefs"))
    status, _, message = cli(*ADOPT, "--write")
    assert status == 2 and words in message and message.count("error:") == 1
    assert (snapshot(Path("pkg")), snapshot(Path("opdefs"))) == before
