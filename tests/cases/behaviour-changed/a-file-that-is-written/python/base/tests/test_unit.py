from depot.unit import save


def test_unit():
    save("saved.txt", 2)
    assert open("saved.txt").read().endswith("2")
