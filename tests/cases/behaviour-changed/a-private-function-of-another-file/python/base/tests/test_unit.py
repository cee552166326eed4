from depot.signs import sign


def test_sign():
    assert sign("stop")
