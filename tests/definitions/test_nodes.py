from pathlib import Path

import pytest
from helpers import python, snapshot, write

WITHOUT_LIBYAML = """
import sys
sys.modules["yaml._yaml"] = None
import yaml, gen_ops.cli
assert not yaml.__with_libyaml__
sys.exit(gen_ops.cli.main())
"""
BLOCK = """\
module: a
ops:
  - name: A
    summary: Adds.
    # A comment.
    inputs:
      - name: x
        type: bool
      - {name: y, type: bool}
  - name: B
    endpoints:
      - b
      - c
"""


@pytest.mark.parametrize("text", ["", "# Nothing.\n", "---\n---\n"])
def test_an_emptied_file_gets_a_warning_on_every_run(cli, text):
    write(Path("a.yaml"), text)
    for _ in range(2):
        status, _, message = cli("generate", "a.yaml", "-o", "pkg")
        assert status == 0 and message.startswith("a.yaml: warning: this file is empty")


@pytest.mark.parametrize("space", ["\xa0", "\u2003"])
@pytest.mark.parametrize("number", range(2, 13))
def test_a_no_break_space_in_indentation_is_named(refusal, number, space):
    lines = BLOCK.split("\n")
    code = lines[number].lstrip()
    width = len(lines[number]) - len(code)
    for indent in (space * width, " " * (width - 1) + space):
        lines[number] = indent + code
        assert "no-break space" in refusal("\n".join(lines).encode())


@pytest.mark.slow
def test_pyyaml_without_libyaml(cli):
    write(Path("a.yaml"), BLOCK)
    python("-c", WITHOUT_LIBYAML, "generate", "a.yaml", "-o", "slow")
    cli("generate", "a.yaml", "-o", "fast")
    assert snapshot(Path("slow")) == snapshot(Path("fast"))
    for text in ("ops: [", "\x01", r'module: "\ud800"', r'module: "\UFFFFFFFF"'):
        write(Path("a.yaml"), text)
        python("-c", WITHOUT_LIBYAML, "generate", "a.yaml", "-o", "slow", status=2)
