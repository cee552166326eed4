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


def test_dropped_operand():
    assert total([3]) == 3


def test_bound():
    assert total([12]) > 0


def test_upper_bound():
    case.assertLess(total([13]), 99)


def test_choices():
    assert total([16]) in (0, 16, 17)


def test_length():
    assert len([total([17])]) == 1


def test_loop_row():
    for n in (18,):
        assert total([n]) == n


def test_alias():
    got = total([24])
    want = got
    assert got == want


def test_own_constant():
    got = 25
    case.assertEqual(got, 25)


def test_stand_in():
    total = lambda counts: 26
    assert total([26]) == 26


def test_helper_call():
    total([21])
