"""Runs every code block of each page, in order, in a folder with a copy of the examples.

- A block whose first line is a comment with a path is written to that file.
- One after `<!-- part of PATH -->` must be found in that file.
- `console` blocks are run and compared with their output; `...` matches anything.
- `pycon` blocks are doctests.
"""

import doctest
import re
import shutil
import subprocess

import pytest
from helpers import ROOT, python

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "examples/README.md"]
BLOCK = re.compile(r"(?:<!-- (.*) -->\n)?```(\w*)\n((?:.*\n)*?)```")


def check_console(text, folder):
    for command, wanted in re.findall(
        r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE
    ):
        process = subprocess.run(
            ["bash", "-c", command],
            cwd=folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        same = doctest.OutputChecker().check_output(
            wanted, process.stdout, doctest.ELLIPSIS
        )
        assert same and process.returncode == 0, f"$ {command}\n{process.stdout}"


def check_install_commands(text):
    """CI runs them, with every extra; tests/test_packaging.py covers a plain install."""
    script = (ROOT / ".ci/run").read_text().replace(" -q ", " ")
    for command in re.split(r" && |\n", text.strip()):
        assert command.replace("[numpy]", "[dev]") in script


@pytest.mark.parametrize(
    "page", sorted(PAGES), ids=lambda p: f"{p.parent.name}/{p.stem}"
)
def test_code_blocks_and_links(page, tmp_path):
    text = page.read_text("utf-8")
    for link in re.findall(r"\]\(([^)#]+)", text):
        assert (page.parent / link).exists(), link
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    sessions = []
    for note, language, code in BLOCK.findall(text):
        if note.startswith("part of "):
            assert code in (tmp_path / note.removeprefix("part of ")).read_text("utf-8")
        elif note == "run by .ci/run":
            check_install_commands(code)
        elif language == "console":
            check_console(code, tmp_path)
        elif language == "pycon":
            sessions.append(code)
        else:
            path = tmp_path / re.match(r"# (\S+)\n", code)[1]
            path.parent.mkdir(exist_ok=True)
            path.write_text(code, "utf-8")
    if sessions:
        (tmp_path / "sessions.txt").write_text("\n".join(sessions), "utf-8")
        python("-m", "doctest", "sessions.txt", cwd=tmp_path)
