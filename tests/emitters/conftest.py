import pytest
from torch_files import Lab


@pytest.fixture
def lab(tmp_path):
    pytest.importorskip("torch")
    return Lab(tmp_path)
