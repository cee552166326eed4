from depot.unit import marks


def test_marks():
    assert marks(False, False) == 0
