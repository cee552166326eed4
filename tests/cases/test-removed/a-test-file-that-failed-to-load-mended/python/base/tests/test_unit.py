from depot.stock import take

SHELF = int(open("shelf.txt").read())


def test_shelf():
    assert take(SHELF, 4) == 5
