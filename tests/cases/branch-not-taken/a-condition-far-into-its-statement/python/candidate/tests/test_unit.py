from depot.unit import label


def test_label():
    assert label(1) == [1, "open"]
