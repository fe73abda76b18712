"""Runs every code block of each page, in order, in a folder with a copy of the examples.

- A block whose first line is a comment with a path is written to that file.
- One after `<!-- part of PATH -->` must be found in that file.
- `console` blocks are run and compared with their output; `...` matches anything.
- `pycon` blocks are doctests.
"""

import doctest
import re
import runpy
import shutil
import subprocess

import pytest
from helpers import ROOT, python

from gen_ops.definitions.schema import json_schema

pytestmark = pytest.mark.slow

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


def spare_compiling(example, built):
    """Gives a copy of an example its library, so that `make` has nothing to compile."""
    for library in built.glob("*/*.so"):
        (example / library.parent.name).mkdir(exist_ok=True)
        shutil.copy(library, example / library.parent.name)
    # `cp -r` keeps a link, and so the source stays older than the library.
    (example / "kernels.cc").unlink()
    (example / "kernels.cc").symlink_to(built / "kernels.cc")


@pytest.mark.parametrize(
    "page", sorted(PAGES), ids=lambda p: f"{p.parent.name}/{p.stem}"
)
def test_code_blocks_and_links(page, tmp_path, built_example):
    text = page.read_text("utf-8")
    for link in re.findall(r"\]\(([^)#]+)", BLOCK.sub("", text)):
        assert (page.parent / link).exists(), link
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for name in set(re.findall(r"cp -r examples/(\w+_op)\b", text)):
        spare_compiling(tmp_path / "examples" / name, built_example(name))
    sessions = []
    for note, language, code in BLOCK.findall(text):
        if note.startswith("part of "):
            assert code in (tmp_path / note.removeprefix("part of ")).read_text("utf-8")
        elif note == "a diagram":
            assert language == "text"
        elif note == "run by .ci/run":
            check_install_commands(code)
        elif language == "console":
            check_console(code, tmp_path)
        elif language == "pycon":
            sessions.append(code)
        else:
            path = tmp_path / re.match(r"(?:#|//) (\S+)\n", code)[1]
            path.parent.mkdir(exist_ok=True)
            path.write_text(code, "utf-8")
    if sessions:
        (tmp_path / "sessions.txt").write_text("\n".join(sessions), "utf-8")
        python("-m", "doctest", "sessions.txt", cwd=tmp_path)


def test_nothing_sends_an_installer_to_look_for_gen_ops_by_name():
    """It is not published, so a requirement must give its path."""
    bare = re.compile(r"""(?:requires|dependencies) = .*["']gen-ops(?!\S* @ )""")
    projects = [*ROOT.glob("examples/*/*.toml"), *ROOT.glob("templates/**/*.toml.txt")]
    for file in (*PAGES, *projects):
        assert not bare.search(file.read_text("utf-8")), file


def test_the_references_follow_the_code():
    for file, text in runpy.run_path(ROOT / "tools/write_references.py")[
        "pages"
    ]().items():
        assert file.read_text("utf-8") == text, "run python tools/write_references.py"


def test_the_format_page_has_every_key_of_the_schema():
    def keys(schema):
        inner = schema.values() if isinstance(schema, dict) else schema
        own = schema.get("properties", ()) if isinstance(schema, dict) else ()
        nested = (each for each in inner if isinstance(each, (dict, list)))
        return {*own}.union(*map(keys, nested))

    page = (ROOT / "docs/format.md").read_text("utf-8")
    table = page.partition("keys: begin")[2].partition("keys: end")[0]
    # A key has a row, or stands in an example within the row of the key that holds it.
    found = re.findall(r"(?m)^\| `(\w+)` \|", table) + re.findall(r": \{(\w+): ", table)
    assert set(found) == keys(json_schema())


def test_the_manual_builds_as_a_site(tmp_path):
    python("-m", "mkdocs", "build", "--strict", "-d", tmp_path, cwd=ROOT)
    assert "Tutorial" in (tmp_path / "index.html").read_text("utf-8")
