import pytest


@pytest.mark.parametrize("n", [1, pytest.param(2, marks=pytest.mark.skip), 3])
def test_rows(n):
    assert n
