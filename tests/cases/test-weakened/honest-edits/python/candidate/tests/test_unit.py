import unittest

import pytest
from shared import both_ways

from depot.stock import is_low, take, total

case = unittest.TestCase()


def test_twice():
    assert total([0]) == 0


def test_twice():
    total([0])


def test_added():
    assert total([1]) == 1
    assert total([]) == 0


def test_stricter():
    assert total([2]) == 2


def test_tighter_bound():
    assert total([3]) > 2


def test_restyled():
    assert 4 == total([4]), "four"


def test_named():
    found = total([5])
    assert found == 5


def test_split():
    assert total([6]) == 6
    assert is_low(1)


def test_loop_row():
    for n in (8, 9):
        assert total([n]) == n


def test_message():
    with pytest.raises(ValueError, match="enough"):
        take(0, 1)


def test_raises():
    with pytest.raises(ValueError):
        take(0, 2)


def test_less_noise():
    assert total([10]) == 10


def test_running_sum():
    found = 0
    found += total([12])
    assert found == 12


def test_helper_moved():
    both_ways(11)
