from unittest.mock import Mock

from depot import unit


def test_unit():
    unit.warn(Mock(), Mock())
