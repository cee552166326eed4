from depot.unit import label


def test_label():
    assert label(2, 3) == "area 6"
