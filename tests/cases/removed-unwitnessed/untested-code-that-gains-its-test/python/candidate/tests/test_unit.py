from depot.stock import restock


def test_unit():
    assert restock(1) == 25
