from depot.unit import run


def test_unit():
    assert run(2) == 4
