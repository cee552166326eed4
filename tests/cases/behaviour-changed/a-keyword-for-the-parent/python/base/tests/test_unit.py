from depot.unit import Crate


def test_crate():
    assert Crate(2).size == 2
