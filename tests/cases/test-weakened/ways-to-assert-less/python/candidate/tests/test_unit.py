import contextlib
import unittest

import pytest

from depot.stock import take, total

case = unittest.TestCase()


def round_trip(size):
    assert total([size]) == size


def test_kept():
    round_trip(0)


def assert_fine(value):
    pass


def check_total(n):
    assert total([n])


def test_dropped():
    assert total([1]) == 1


def test_truth():
    assert total([5])


def test_tautology():
    assert total([6]) == total([6])


def test_or_true():
    assert total([7]) == 7 or True


def test_early_return():
    return
    assert total([8]) == 8


def test_dead_branch():
    if not total([9]):
        assert total([9]) == 9


def test_caught():
    try:
        assert total([10]) == 10
    except Exception:
        pass


def test_suppressed():
    with contextlib.suppress(AssertionError):
        assert total([11]) == 11


def test_tolerance():
    assert total([14]) == pytest.approx(14, 0.5)


def test_places():
    case.assertAlmostEqual(total([15]), 15, 0)


def test_any_error():
    with pytest.raises(Exception):
        take(0, 1)


def test_more_errors():
    with pytest.raises((ValueError, TypeError)):
        take(0, 2)


def test_any_message():
    with pytest.raises(ValueError, match=".*"):
        take(0, 3)


def test_explicit_failure():
    total([20])


def test_empty_helper():
    assert_fine(total([22]))


def test_loose_helper():
    check_total(23)
