from depot.stock import take, total


def round_trip(n):
    assert total([n]) == n
    assert take(n, n) == 0


def test_extracted():
    round_trip(7)
