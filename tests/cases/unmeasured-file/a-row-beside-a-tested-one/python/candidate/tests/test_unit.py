from depot.unit import read


def test_box():
    assert read()["box"] == "8"
