import pytest

from depot.unit import share


def test_share():
    assert share(6, 2) == 3
    with pytest.raises(ValueError):
        share(6, -1)
