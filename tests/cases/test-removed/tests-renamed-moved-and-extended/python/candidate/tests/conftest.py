import pytest


@pytest.fixture
def shelf():
    return [1, 2]
