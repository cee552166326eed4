from depot import user


def test_size():
    assert user.SIZE == 1
