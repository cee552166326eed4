from depot.unit import pack


def test_crates():
    assert pack("crate", 24) == 2
