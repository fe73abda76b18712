import pytest
from helpers import import_generated


@pytest.fixture(scope="session")
def chained_aten(imported):
    """The same functions, with the direct call turned off."""
    pytest.importorskip("torch")
    folder = imported("torch")
    module = import_generated(folder, folder.parent, backend="torch").aten
    module._direct = lambda spec: None
    return module
