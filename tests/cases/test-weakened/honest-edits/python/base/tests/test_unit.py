import unittest

import pytest

from depot.stock import is_low, take, total

case = unittest.TestCase()


def test_twice():
    assert total([0]) == 0


def test_twice():
    total([0])


def both_ways(size):
    assert [size][0] == size


def test_added():
    assert total([1]) == 1


def test_stricter():
    assert total([2]) > 0


def test_tighter_bound():
    assert total([3]) > 0


def test_restyled():
    case.assertEqual(total([4]), 4)


def test_named():
    assert total([5]) == 5


def test_split():
    assert total([6]) == 6 and is_low(1)


def test_loop_row():
    for n in (8,):
        assert total([n]) == n


def test_message():
    with pytest.raises(ValueError) as caught:
        take(0, 1)
    assert "enough" in str(caught.value)


def test_raises():
    try:
        take(0, 2)
    except ValueError:
        return
    pytest.fail("no error")


def test_less_noise():
    print(10)
    assert total([10]) == 10


def test_running_sum():
    assert total([12]) == 12


def test_helper_moved():
    both_ways(11)
