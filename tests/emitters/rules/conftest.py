import pytest


@pytest.fixture(params=["plain", "chain"])
def style(request):
    return request.param
