from depot.unit import smallest


def test_unit():
    assert smallest([3, 1]) == 1
