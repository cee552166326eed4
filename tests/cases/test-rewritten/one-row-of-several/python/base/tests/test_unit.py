import pytest

from depot.unit import boxes


@pytest.mark.parametrize("count, expected", [(0, 0), (7, 2)])
def test_boxes(count, expected):
    assert boxes(count) == expected
