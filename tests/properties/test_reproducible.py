import os
import sys

import pytest
from helpers import CASES, ROOT, other_python, python, run, snapshot

pytestmark = pytest.mark.slow

FILES = sorted([*CASES.glob("awkward/*"), *ROOT.glob("opdefs/[amno]*")])


def generated(interpreter, output, files, seed):
    environment = {**os.environ, "PYTHONHASHSEED": str(seed)}
    command = "generate", *files, "-o", output, "--no-cache", "--backend=numpy"
    run(interpreter, "-m", "gen_ops", *command, env=environment)
    return snapshot(output)


def test_hash_seed_and_file_order_do_not_matter(tmp_path):
    first = generated(sys.executable, tmp_path / "a", FILES, 1)
    assert generated(sys.executable, tmp_path / "b", FILES[::-1], 2) == first


@pytest.mark.parametrize("version", ["3.12", "3.13"])
def test_the_python_version_does_not_matter(version, tmp_path):
    other = other_python(version)
    run(other, "-m", "venv", "--without-pip", tmp_path / "env")
    interpreter = tmp_path / "env/bin/python"
    python("-m", "pip", "--python", interpreter, "install", ROOT)
    ours = generated(sys.executable, tmp_path / "a", FILES, 1)
    assert generated(interpreter, tmp_path / "b", FILES, 1) == ours
