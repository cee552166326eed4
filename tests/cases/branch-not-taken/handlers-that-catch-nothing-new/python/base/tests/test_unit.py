from depot.unit import *


def test_unit():
    assert [more("nut"), wider("nut"), bare("nut")] == [0, 0, 0]
