from depot.unit import ship


def test_unit():
    assert ship(1, 1) == (6, "soon")
    assert ship(1, 9)[1] == "late"
