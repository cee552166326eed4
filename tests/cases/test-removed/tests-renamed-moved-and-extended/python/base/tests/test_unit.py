import unittest
import uuid

import pytest

from depot.stock import is_low, take, total


class TestOldName:
    def test_low(self):
        assert is_low(1) is True


class Classic(unittest.TestCase):
    def test_classic(self):
        self.assertEqual(total([1, 2, 3]), 6)


def test_old_name():
    assert take(9, 2) == 7


@pytest.mark.parametrize("n", [1, 2])
def test_rows(n):
    assert total([n]) == n


@pytest.mark.parametrize("token", [uuid.uuid4().hex, uuid.uuid4().hex])
def test_random_ids(token):
    assert total([len(token)]) == 32
