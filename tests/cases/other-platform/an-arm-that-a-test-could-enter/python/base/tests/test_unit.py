from depot import unit


def test_join():
    assert unit.join("a", "b") == "a/b"
