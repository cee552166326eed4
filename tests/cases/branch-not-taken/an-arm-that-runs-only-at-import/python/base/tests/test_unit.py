from depot.unit import word


def test_word():
    assert word(3) == "many"
