from depot.stock import take, total


def test_new_name():
    assert take(9, 2) == 7


def test_shelf(shelf):
    assert total(shelf) == 3
