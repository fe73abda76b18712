"""Committed output is current. `--update-goldens` rewrites that in tests/goldens."""

import pytest
from helpers import ROOT, write

import gen_ops

FOLDER = ROOT / "tests/goldens"
LOADING = {"libraries": ["kernels.so"], "modules": ["lab.fakes"]}
GOLDENS = {
    "package": ("shapes", {}),
    "torch_ops": ("signals", {"backend": "torch", "flat": True, **LOADING}),
    "tensorflow_ops": (
        "filters",
        {"backend": "tensorflow", "dispatch": True, **LOADING},
    ),
    "plain_ops.py": ("signals", {"backend": "torch", "style": "plain", **LOADING}),
    "typed_ops.py": ("signals", {"backend": "torch", "style": "protocol"}),
    "ruled_ops.py": ("ruled", {"backend": "torch", "style": "plain"}),
    "ruled_package": ("ruled", {"backend": "torch"}),
    "cpp": ("filters", {"backend": "tensorflow", "language": "cpp"}),
}


@pytest.mark.parametrize("name", GOLDENS)
def test_golden(request, name):
    source, options = GOLDENS[name]
    report = gen_ops.generate(
        FOLDER / f"opdefs/{source}.yaml",
        FOLDER / name,
        check=not request.config.option.update_goldens,
        **options,
    )
    assert report.diff == "" and report.op_count >= 3


def test_golden_kernels(request, tmp_path):
    """Without the files that are copied, or that change with those."""
    header = write(tmp_path / "kernels.h", "")
    gen_ops.generate(FOLDER / "opdefs/kernels.yaml", tmp_path / "lab", kernels=header)
    for name in [
        "CMakeLists.txt",
        "cpp/table.cc",
        "_ops.py",
        "jax.py",
        "tensorflow.py",
        "torch.py",
    ]:
        text, golden = (tmp_path / "lab" / name).read_text(
            "utf-8"
        ), FOLDER / "lab" / name
        if request.config.option.update_goldens:
            write(golden, text)
        assert text == golden.read_text("utf-8")


def test_bundled_library_and_its_reference_are_not_stale(cli, monkeypatch):
    monkeypatch.chdir(ROOT)
    for command in (["generate"], ["docs", "-o", "docs/reference"]):
        outcome = cli(*command, "--check")
        assert outcome.status == 0, outcome.out
