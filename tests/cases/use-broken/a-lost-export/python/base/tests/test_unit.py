from depot import unit


def test_forty():
    assert [count(80) for count in vars(unit).values() if callable(count)] == [2]
