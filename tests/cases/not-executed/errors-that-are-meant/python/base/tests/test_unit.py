import pytest

from depot.unit import *


def test_parse():
    with pytest.raises(ValueError):
        parse("nut")


def test_refuse():
    with pytest.raises(Exception):
        refuse(1)


def test_double():
    with pytest.raises(TypeError) as caught:
        double(None)
    assert [entry.name for entry in caught.traceback] == ["test_double", "double"]


@pytest.mark.parametrize("expectation", [pytest.raises(TypeError)])
def test_halve(expectation):
    with expectation:
        halve(None)


def test_name_of():
    assert [name_of(int), name_of(1)] == ["int", None]
