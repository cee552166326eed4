from depot.unit import Cart


def test_cart():
    cart = Cart()
    assert cart.name("Al") == "Al's"
    assert not cart.is_free(5)
