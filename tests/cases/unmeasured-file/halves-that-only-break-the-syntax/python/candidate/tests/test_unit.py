from depot.unit import read


def test_greeting():
    assert read() == 0
