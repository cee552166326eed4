from depot import unit


def test_unit():
    assert unit.ships({"total": 1, "amount": 1, "paid": True})
    assert not unit.ships({"total": 0, "amount": 0, "paid": True})
    assert unit.fee(150, True) == 0
    assert unit.fee(50, True) == 5
