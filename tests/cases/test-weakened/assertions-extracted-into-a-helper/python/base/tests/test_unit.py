from depot.stock import take, total


def test_extracted():
    assert total([7]) == 7
    assert take(7, 7) == 0
