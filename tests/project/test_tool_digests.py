import os

from helpers import write

from gen_ops.project import tool_digests


def test_an_edit_of_gen_ops_itself_changes_the_digest(tmp_path, monkeypatch):
    file = tmp_path / "gen_ops/api/names.py"
    write(file, "x = 1\n")
    os.utime(file, (0, 0))
    monkeypatch.setattr(tool_digests, "_OURS", tmp_path / "gen_ops")

    def digest():
        return tool_digests.digest_tools(tool_digests.is_users, ())

    before = digest()
    write(file.parent / "__pycache__/names.pyc", "")
    assert digest() == before
    write(file, "x = 2\n")
    assert digest() != before
