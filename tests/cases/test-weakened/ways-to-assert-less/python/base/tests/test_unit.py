import contextlib
import unittest

import pytest

from depot.stock import take, total

case = unittest.TestCase()


def round_trip(size):
    assert total([size]) == size


def test_kept():
    round_trip(0)


def test_dropped():
    assert total([1]) == 1
    assert total([2]) == 2


def test_truth():
    assert total([5]) == 5


def test_tautology():
    assert total([6]) == 6


def test_or_true():
    assert total([7]) == 7


def test_early_return():
    assert total([8]) == 8


def test_dead_branch():
    assert total([9]) == 9


def test_caught():
    assert total([10]) == 10


def test_suppressed():
    assert total([11]) == 11


def test_tolerance():
    assert total([14]) == pytest.approx(14)


def test_places():
    case.assertAlmostEqual(total([15]), 15, 5)


def test_any_error():
    with pytest.raises(ValueError):
        take(0, 1)


def test_more_errors():
    with pytest.raises(ValueError):
        take(0, 2)


def test_any_message():
    with pytest.raises(ValueError, match="enough"):
        take(0, 3)


def test_explicit_failure():
    if total([20]) != 20:
        pytest.fail("wrong")


def test_empty_helper():
    assert total([22]) == 22


def test_loose_helper():
    assert total([23]) == 23
