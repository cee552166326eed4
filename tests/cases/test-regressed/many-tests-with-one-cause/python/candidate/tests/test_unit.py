import pytest


@pytest.mark.parametrize("n", range(16))
def test_row(n):
    raise KeyError(n)
