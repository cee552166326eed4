from depot.unit import limiter


def test_unit():
    assert limiter(2)(1)
