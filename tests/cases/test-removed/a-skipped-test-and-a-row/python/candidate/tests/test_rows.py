import pytest


@pytest.mark.parametrize("n", [1])
def test_rows(n):
    assert n
