import shutil
from pathlib import Path

import pytest
from helpers import write

SCHEMAS = """
lab::scale(Tensor x, float gain=2.0, *, bool fast=False) -> Tensor
lab::norm(Tensor! out, Tensor input, Tensor? weight, float eps) -> ()
lab::wvSplitK(Tensor a, Tensor b, Tensor? bias, int from, ScalarType dtype) -> Tensor
lab::add(Tensor x, Tensor y) -> Tensor
lab::add.int(Tensor x, int y) -> Tensor
lab::add.out(Tensor x, Tensor y, *, Tensor(a!) out) -> Tensor(a!)
lab::pool(Tensor x, int[] dims=[0], int? limit=None) -> (Tensor, Tensor)
"""


@pytest.fixture(scope="session")
def _imported(imported, tmp_path_factory):
    return imported(
        "torch", write(tmp_path_factory.mktemp("schemas") / "a.txt", SCHEMAS)
    )


@pytest.fixture
def opdefs(cli, _imported):
    write(Path("schemas.txt"), SCHEMAS)
    shutil.copytree(_imported, "opdefs")
