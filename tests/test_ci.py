"""In CI, only an absent corpus excuses a skip."""

import os
import shutil

import pytest
from helpers import ROOT, python, write


@pytest.mark.slow
@pytest.mark.parametrize(
    ("test", "status"),
    [
        ("def test(corpus): pass", 0),
        ("def test(): pytest.skip('no compiler')", 1),
        ("def test(): pytest.xfail()", 1),
        ("pytest.importorskip('absent_engine')", 2),
    ],
)
def test_skips(tmp_path, test, status):
    tests = write(
        tmp_path / "checkout/tests/test_it.py", f"import pytest\n{test}"
    ).parent
    for name in ("conftest.py", "helpers.py", "torch_files.py"):
        shutil.copy(ROOT / "tests" / name, tests)
    environment = {**os.environ, "CI": "true"}
    report = python("-m", "pytest", cwd=tests, env=environment, status=status)
    assert ("CI must run it" in report) == bool(status)
