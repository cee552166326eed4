import unittest
import uuid

import pytest

from depot.stock import is_low, take, total


class TestNewName:
    def test_low(self):
        assert is_low(1) is True


def test_classic():
    assert total([1, 2, 3]) == 6


@pytest.mark.parametrize("n", [0, 1, 2])
def test_rows(n):
    assert total([n]) == n


@pytest.mark.parametrize("token", [uuid.uuid4().hex, uuid.uuid4().hex])
def test_random_ids(token):
    assert total([len(token)]) == 32
