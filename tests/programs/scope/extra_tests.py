import pytest


@pytest.mark.slow
@pytest.mark.parametrize("n", [1, 2])
def test_extra(n):
    assert n
