import pytest

pytest.importorskip("absent")


def test_optional():
    assert optional(2) == 2
