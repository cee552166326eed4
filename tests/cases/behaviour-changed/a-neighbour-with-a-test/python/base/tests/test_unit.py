from depot.unit import fee, name


def test_fee():
    assert (fee(5), fee(60), name(1)) == (1, 0, "bin")
