from depot.unit import pack


def test_pack():
    assert pack(2) == 44
