import contextlib
import unittest

import pytest

from depot.stock import take, total

case = unittest.TestCase()


def round_trip(size):
    assert total([size]) == size


def test_kept():
    round_trip(0)


def test_dropped_operand():
    assert total([3]) == 3 and total([4]) == 4


def test_bound():
    assert total([12]) > 11


def test_upper_bound():
    case.assertLess(total([13]), 14)


def test_choices():
    assert total([16]) in (16, 17)


def test_length():
    assert [total([17])] == [17]


def test_loop_row():
    for n in (18, 19):
        assert total([n]) == n


def test_alias():
    assert total([24]) == 24


def test_own_constant():
    assert total([25]) == 25


def test_stand_in():
    assert total([26]) == 26


def test_helper_call():
    round_trip(21)
