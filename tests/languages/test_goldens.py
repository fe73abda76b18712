"""Committed output is current. `--update-goldens` rewrites tests/goldens/package."""

from helpers import ROOT

import gen_ops


def test_golden_package(request):
    folder, update = ROOT / "tests/goldens", request.config.option.update_goldens
    report = gen_ops.generate(
        folder / "shapes.yaml", folder / "package", check=not update
    )
    assert report.diff == "" and report.op_count == 3


def test_bundled_library_and_its_reference_are_not_stale(cli, monkeypatch):
    monkeypatch.chdir(ROOT)
    for command in (["generate"], ["docs", "-o", "docs/reference"]):
        outcome = cli(*command, "--check")
        assert outcome.status == 0, outcome.out
