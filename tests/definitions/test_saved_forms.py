"""A file as people save it gives what the clean one gives."""

import os

import pytest
from helpers import CASES, python, snapshot, write

TEXT = (CASES / "awkward/docs.yaml").read_text("utf-8")
SETTINGS = '[tool.gen-ops]\npaths = ["défs dir"]\noutput = "out"\n'

FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "trailing spaces": lambda text: text.replace("\n", "  \n").encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "comment": lambda text: f"# 注释\n\n{text}\n\n".encode(),
}


def generated(cli, folder, text, settings=None):
    (folder / "défs dir").mkdir(exist_ok=True)
    (folder / "défs dir/ops.yaml").write_bytes(text)
    (folder / "pyproject.toml").write_bytes(settings or SETTINGS.encode())
    assert cli().status == 0
    return snapshot(folder / "out")


@pytest.mark.parametrize("form", FORMS)
def test_definitions_and_settings(cli, tmp_path, form):
    clean = generated(cli, tmp_path, TEXT.encode())
    assert generated(cli, tmp_path, FORMS[form](TEXT), FORMS[form](SETTINGS)) == clean


def test_markers_empty_files_and_empty_keys(cli, tmp_path):
    clean = generated(cli, tmp_path, b"ops: [{name: A}]")
    (tmp_path / "défs dir/empty.yml").touch()
    (tmp_path / "défs dir/.#ops.yaml").write_text("an editor's: [")
    text = b"---\nops:\n- name: A\n  attrs:\n  summary:\noverrides:\n...\n---\n"
    assert generated(cli, tmp_path, text) == clean


@pytest.mark.slow
def test_any_locale(cli, tmp_path):
    write(tmp_path / "défs dir/größe.yaml", "ops: [{name: A, endpoints: [a, 张量.a]}]")
    clean = generated(cli, tmp_path, TEXT.encode())
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    options = {"cwd": tmp_path, "env": {**os.environ, **ascii_only}}
    python("-m", "gen_ops", "-o", "again", **options)
    python("-m", "gen_ops", "-o", "again", "--check", **options)
    python("-m", "gen_ops", "docs", "-o", "pages", **options)
    assert (tmp_path / "pages/张量.md").exists()
    assert snapshot(tmp_path / "again") == clean
    assert "\\u5f20" in python("-m", "gen_ops", "show", "quoted", "défs dir", **options)
