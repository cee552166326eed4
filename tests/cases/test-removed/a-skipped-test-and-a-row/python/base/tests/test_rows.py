import pytest


@pytest.mark.parametrize("n", [1, 2])
def test_rows(n):
    assert n
