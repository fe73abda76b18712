import os
import pty
import subprocess
import sys

import pytest
from helpers import assert_lints_clean, program, python, run, snapshot, write

import gen_ops

OPS = "ops: [{name: A, attrs: [{name: mode, type: string, default: fast}]}]"


@pytest.fixture
def project(tmp_path):
    write(tmp_path / "opdefs/ops.yaml", OPS)
    write(
        tmp_path / "pyproject.toml",
        '[tool.gen-ops]\npaths = ["opdefs"]\noutput = "out"\n',
    )
    return tmp_path


def add_settings(project, text):
    with (project / "pyproject.toml").open("a") as file:
        file.write(text)


def test_settings_are_relative_to_their_file_and_flags_win(cli, project, monkeypatch):
    add_settings(project, 'backend = "onnx"\npositional-attrs = true\n')
    monkeypatch.chdir(project / "opdefs")
    assert cli("--backend", "numpy", "--no-positional-attrs").out.endswith(
        "1 op, 4 files written\n"
    )
    assert "backends.numpy" in (project / "out/_engine.py").read_text()
    assert "def a(*, mode" in (project / "out/ops.py").read_text()


def test_no_target_is_written_unless_all_are_valid(cli, project):
    add_settings(
        project,
        '[[tool.gen-ops.targets]]\n[[tool.gen-ops.targets]]\noutput = "two"\npaths = ["b.yaml"]\n',
    )
    write(project / "b.yaml", "ops: [{}]")
    assert cli().status == 2 and not (project / "out").exists()
    write(project / "b.yaml", OPS)
    assert cli("-o", "two").status == 0 and not (project / "out").exists()
    assert cli().out == "out: 1 op, 4 files written\ntwo: 1 op, up to date\n"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (
            "backnd = 'numpy'",
            "pyproject.toml:4:1: error: unknown setting 'backnd'; did you mean 'backend'?",
        ),
        ("backend = 'nunpy'", "did you mean 'numpy'?"),
        ("backend = 'engine.py:b'", "a module, not a file: engine:b"),
        ("backend = 'class:b'", "unknown backend"),
        ('templates = "src\\new"', "forward slashes"),
        ("[[tool.gen-ops.targets]]\noutput = 1", "pyproject.toml:5:1: error"),
        ("standalone =\xa0true", "no-break space"),
        ("standalone = true\rlibraries = []", "not in CR"),
        ("templates = ''", "templates is empty"),
        ("standalone = 'yes'", "must be true or false"),
        ("templates = 'absent'", "not a folder with templates"),
        ("oops", "pyproject.toml:4:"),
        (
            "[[tool.gen-ops.targets]]\n[[tool.gen-ops.targets]]",
            "two targets have the output",
        ),
        ("[tool.black]\nline-length = 'long'", "must be a number"),
    ],
)
def test_wrong_settings(cli, project, settings, message):
    add_settings(project, settings + "\n")
    status, _, found = cli()
    assert status == 2 and message in found


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        "line-length = 40",
        "line-length = 120",
        "skip-string-normalization = true\ntarget-version = ['py313']",
        "skip-magic-trailing-comma = true",
        "preview = true",
    ],
)
def test_black_settings_are_honoured(cli, project, settings):
    cli()
    add_settings(project, f"[tool.black]\n{settings}\n")
    assert cli("--standalone").status == 0
    python("-m", "black", "--check", "--diff", "out", cwd=project)


@pytest.mark.parametrize(
    ("arguments", "status", "text"),
    [
        (["--version"], 0, gen_ops.__version__),
        (["--help"], 0, "examples:"),
        (["import", "onnx", "--help"], 0, "example:"),
        ([], 2, "gen-ops init"),
        (["genrate"], 2, "did you mean 'generate'"),
        (["generate", "absent", "-o", "out"], 2, "absent: no such file"),
        (["generate", ".", "-o", "out"], 2, "holds no .yaml"),
        (["--bogus"], 2, "unrecognized"),
    ],
)
def test_usage(cli, arguments, status, text):
    outcome = cli(*arguments)
    assert outcome.status == status and text in outcome.out + outcome.err


def test_colour_only_on_a_terminal(cli, tmp_path):
    assert "\x1b" not in cli().err
    reader, terminal = pty.openpty()
    environment = {**os.environ, "NO_COLOR": ""}
    command = [sys.executable, "-m", "gen_ops"]
    subprocess.run(command, stderr=terminal, cwd=tmp_path, env=environment, check=False)
    assert b"\x1b[1;31merror" in os.read(reader, 1000)


def test_from_python(project):
    report = gen_ops.generate(project / "opdefs", project / "out")
    assert (report.changed, report.op_count, len(report.written)) == (True, 1, 4)
    with pytest.raises(gen_ops.GenOpsError, match="no such file"):
        gen_ops.generate(project / "absent", project / "out")


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["numpy", "onnx", "tensorflow"])
def test_standalone_output_is_clean(cli, project, backend):
    assert cli("--standalone", "--backend", backend).status == 0
    assert_lints_clean(project / "out", types=backend == "numpy")
    assert [path.name for path in project.glob("out/gen_ops/backends/*/")] == [backend]


@pytest.mark.slow
def test_the_cache_notices_every_change(cli, project, monkeypatch):
    def cached_equals_cold():
        assert cli().status == 0
        assert cli("-o", "cold", "--no-cache").status == 0
        assert snapshot(project / "out") == snapshot(project / "cold")
        return snapshot(project / "out")

    template = (
        '{% extends "gen_ops/module.py.jinja" %}{% block header %}# N\n{% endblock %}'
    )
    write(project / "templates/module.py.jinja", template)
    edits = [
        lambda: write(project / "opdefs/ops.yaml", OPS.replace("fast", "slow")),
        lambda: write(project / "opdefs/more.yaml", OPS.replace("A", "B")),
        lambda: add_settings(project, "templates = 'templates'\n"),
        lambda: write(
            project / "templates/module.py.jinja", template.replace("N", "M")
        ),
        lambda: add_settings(project, "[tool.black]\nline-length = 30\n"),
        (project / "opdefs/more.yaml").unlink,
    ]
    before = cached_equals_cold()
    for edit in edits:
        edit()
        before, earlier = cached_equals_cold(), before
        assert before != earlier
    (project / "out/ops.py").write_bytes(before["ops.py"] + b"x = 1\n")
    assert cached_equals_cold() == before
    (cache,) = os.scandir(os.path.join(os.environ["XDG_CACHE_HOME"], "gen-ops"))
    with open(cache, "r+b") as file:
        file.seek(-40, os.SEEK_END)
        file.write(b"damage")
    (project / "out/ops.py").unlink()
    assert cached_equals_cold() == before


@pytest.mark.slow
def test_depfile_with_ninja(project):
    (project / "opdefs/ops.yaml").rename(project / "opdefs/my $ops #1.yaml")
    rules = """\
    rule gen-ops
      command = gen-ops --depfile out.d
      depfile = out.d
      restat = 1
    build out/__init__.py: gen-ops
    """
    write(project / "build.ninja", rules)

    def did_work():
        return "no work" not in run(program("ninja"), cwd=project)

    assert did_work() and not did_work()
    write(project / "opdefs/my $ops #1.yaml", OPS.replace("fast", "slow"))
    assert did_work() and not did_work()
    write(project / "opdefs/new.yaml", "ops: [{name: B}]")
    assert did_work() and (project / "out/new.py").exists()


def test_a_depfile_replaces_only_a_depfile(cli, project):
    write(project / "Makefile", "out/__init__.py:\n\tgen-ops\n")
    before = snapshot(project)
    for name in ("Makefile", "opdefs/ops.yaml"):
        assert "is not a depfile" in cli("--depfile", name).err
    assert snapshot(project) == before
    (project / "opdefs").rename(project / "a:b")
    for _ in range(2):
        assert cli("generate", "a:b", "--depfile", "out.d").status == 0
    run(program("make"), "-f", "out.d", cwd=project)


def test_outputs_inside_one_another_must_not_clash(cli, project):
    assert cli("-o", "out/ops").status == 0
    assert "clashes with another output" in cli().err
    write(project / "opdefs/ops.yaml", "ops: [{name: A, endpoints: [ops.inner.a]}]")
    assert "clashes with another output" in cli().err
    write(project / "opdefs/ops.yaml", "ops: [{name: A, endpoints: [other.a]}]")
    assert cli().status == 0 and (project / "out/ops/_engine.py").exists()


def test_outputs_that_are_no_folder(cli, project):
    (project / "loop").symlink_to("loop")
    assert cli("-o", "loop").status == cli("-o", "").status == 2


def test_a_flag_of_another_language_gets_a_warning(cli, project):
    status, _, said = cli("--namespace", "lab")
    assert status == 0 and "--namespace has no effect without --language cpp" in said


def test_check_explains_why_a_fresh_clone_lacks_ignored_code(cli, tmp_path):
    write(tmp_path / "a.yaml", "ops: [{name: A}]")
    command = "generate", "a.yaml", "-o", "out"
    status, _, message = cli(*command, "--check")
    assert status == 1 and "if git ignores these, run gen-ops without it" in message
    cli(*command)
    write(tmp_path / "a.yaml", "ops: [{name: B}]")
    status, _, message = cli(*command, "--check")
    assert (status, message) == (1, "")
