from depot.unit import header


def test_unit():
    assert header()
