from depot.unit import refund


def test_unit():
    assert refund(100, 5) == 100
    assert refund(100, 60) == 0
