import pytest

from depot import SPARE


@pytest.mark.parametrize("n", [SPARE])
def test_spare(n):
    assert n == 10
