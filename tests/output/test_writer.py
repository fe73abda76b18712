import contextlib
import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import program, python, run, snapshot, write

COMMAND = "generate", "ops.yaml", "-o", "out"


@pytest.fixture
def out(cli, tmp_path):
    write(tmp_path / "ops.yaml", "ops: [{name: A}, {name: B, endpoints: [deep.er.b]}]")
    assert cli(*COMMAND).status == 0
    return tmp_path / "out"


def test_only_changed_files_are_written(cli, out):
    times = {path.name: path.stat().st_mtime_ns for path in out.glob("*.*")}
    write(Path("ops.yaml"), "ops: [{name: C}, {name: B, endpoints: [deep.er.b]}]")
    assert cli(*COMMAND).out == "out: 2 ops, 1 file written, 5 unchanged\n"
    changed = [p.name for p in out.glob("*.*") if p.stat().st_mtime_ns != times[p.name]]
    assert changed == ["ops.py"]


def test_orphans_go_and_other_files_stay(cli, out):
    mine = write(out / "mine.py", "x = 1")
    write(Path("ops.yaml"), "ops: [{name: A}]")
    text = cli(*COMMAND).out
    assert "2 removed" in text and "removed out/deep/er.py\n" in text
    assert mine.exists() and not (out / "deep").exists()


def test_a_file_without_the_header_is_never_replaced(cli, out):
    write(out / "ops.py", "mine = 1")
    before = snapshot(out)
    write(Path("ops.yaml"), "ops: [{name: A}]")
    status, _, message = cli(*COMMAND)
    assert status == 2 and "lacks gen-ops's header" in message
    assert snapshot(out) == before


def test_links_are_not_followed_out_of_the_folder(cli, out, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (out / "linked").symlink_to(tmp_path / "elsewhere")
    write(Path("ops.yaml"), "ops: [{name: A, endpoints: [linked.m.a]}]")
    assert cli(*COMMAND).status == 2 and snapshot(tmp_path / "elsewhere") == {}


def test_check_shows_each_kind_of_staleness(cli, out):
    assert cli(*COMMAND, "--check").status == 0
    (out / "py.typed").unlink()
    write(Path("ops.yaml"), "ops: [{name: C}]")
    before = snapshot(out)
    status, text, _ = cli(*COMMAND, "--check")
    assert status == 1 and snapshot(out) == before
    for words in (
        "changed: out/ops.py",
        "missing: out/py.typed",
        "orphaned: out/deep/er.py",
        "+def c(",
    ):
        assert words in text


def test_a_full_disk_changes_nothing(out):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    before = snapshot(out)
    write(Path("ops.yaml"), f"ops: [{{name: A, summary: {'long ' * 1000}}}]")
    python("-m", "gen_ops", *COMMAND, status=2, preexec_fn=limit_file_size)
    assert snapshot(out) == before


def test_the_next_run_mends_an_interrupted_one(cli, out, monkeypatch):
    write(Path("ops.yaml"), "ops: [{name: C}]")
    replace = Path.replace

    def interrupt(path, target):
        replace(path, target)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", interrupt)
        assert cli(*COMMAND).status == 130
    write(out / ".0a.gen-ops-tmp", "left by a run that was killed")
    assert cli(*COMMAND).status == cli("generate", "ops.yaml", "-o", "cold").status == 0
    assert snapshot(out) == snapshot(Path("cold"))


@pytest.mark.slow
def test_runs_at_once_leave_one_whole_result(cli, tmp_path):
    results, children = [], []
    for name in "abcd":
        ops = ", ".join(f"{{name: A{n}, endpoints: [{name}{n}.f]}}" for n in range(50))
        write(tmp_path / f"{name}.yaml", f"ops: [{ops}]")
        cli("generate", f"{name}.yaml", "-o", name)
        results.append(snapshot(tmp_path / name))
    for name in "abcd":
        command = [
            sys.executable,
            "-m",
            "gen_ops",
            "generate",
            f"{name}.yaml",
            "-o",
            "out",
        ]
        children.append(subprocess.Popen(command))
    assert [child.wait() for child in children] == [0] * 4
    assert snapshot(tmp_path / "out") in results


def test_a_run_survives_another_between_its_listing_and_its_reading(
    cli, out, monkeypatch
):
    write(Path("other.yaml"), "ops: [{name: C}]")
    read_bytes, others = Path.read_bytes, []

    def read_after_another_run(path):
        if path.name == "er.py" and not others:  # which the other run removes
            command = sys.executable, "-m", "gen_ops", "generate", "other.yaml"
            others.append(subprocess.Popen([*command, "-o", "out"]))
            with contextlib.suppress(subprocess.TimeoutExpired):  # if this has the lock
                others[0].wait(10)
        return read_bytes(path)

    before = snapshot(out)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "read_bytes", read_after_another_run)
        assert cli(*COMMAND).status == 0
    assert others[0].wait() == 0 and snapshot(out) == before


def test_a_read_only_package_that_is_up_to_date_needs_no_cache(out):
    command = [sys.executable, "-m", "gen_ops", *COMMAND, "--no-cache"]
    if os.geteuid() == 0:  # root could write to it all the same
        command[:0] = program("setpriv"), "--bounding-set=-dac_override"
    out.chmod(0o555)
    try:
        assert run(*command) == "out: 2 ops, up to date\n"
    finally:
        out.chmod(0o755)


def test_the_next_run_removes_the_lock_that_a_killed_run_left(cli, out):
    (out / ".gen-ops.lock").touch()
    assert cli(*COMMAND).status == 0 and not (out / ".gen-ops.lock").exists()
