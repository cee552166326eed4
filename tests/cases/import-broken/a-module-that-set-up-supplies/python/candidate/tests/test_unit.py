from depot.unit import shelf


def test_shelf():
    assert shelf() == "A"
