"""Each test fails once `total` is wrong, in a way of its own."""

import errno

import pytest
from depot import stock


class NoRates(Exception):
    pass


def is_broken():
    return stock.total([1, 2]) != 3


def test_compares():
    assert stock.total([1, 2]) == 3


def test_fails_by_hand():
    if is_broken():
        pytest.fail("the total is wrong")


def test_expects_an_error():
    with pytest.raises(ZeroDivisionError):
        1 / (stock.total([1, 2]) - 3)


@pytest.mark.parametrize("shelf", [1, 22])
def test_crashes(shelf):
    if is_broken():
        raise KeyError(f"shelf {shelf}")


def test_wraps_a_missing_file():
    if is_broken():
        try:
            open("/no-such-folder/rates.csv")
        except OSError as error:
            raise NoRates("no table") from error


def test_wraps_a_refusal():
    if is_broken():
        raise NoRates("try later") from OSError(errno.ECONNREFUSED, "no")
