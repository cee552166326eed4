from depot.models import Item


def test_item():
    assert Item(name="Nails").name == "Nails"
