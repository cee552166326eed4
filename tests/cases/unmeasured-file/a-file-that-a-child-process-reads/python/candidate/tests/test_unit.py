from depot.unit import read


def test_greeting():
    assert read() == "welcome\n"
