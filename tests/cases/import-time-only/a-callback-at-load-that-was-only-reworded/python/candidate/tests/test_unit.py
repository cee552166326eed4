from depot.unit import LABELS


def test_labels():
    assert LABELS == ["BOX", "CRATE"]
