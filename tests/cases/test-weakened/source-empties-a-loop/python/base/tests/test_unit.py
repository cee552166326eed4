from depot.unit import shelves


def fetched():
    return shelves()


def test_even():
    for shelf in fetched():
        assert shelf % 2 == 0
