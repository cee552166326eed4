"""Tests of the prices. A late return has none, which is the gap that untested.diff falls into."""

from shop.pricing import Item, refund, shipping, subtotal, total


def test_subtotal_counts_quantities() -> None:
    assert subtotal([Item("tea", 450, quantity=2), Item("mug", 1200)]) == 2100


def test_small_order_pays_shipping() -> None:
    assert total([Item("mug", 1200)]) == 1695


def test_shipping_is_free_from_fifty() -> None:
    assert shipping(5000) == 0


def test_prompt_return_is_refunded_in_full() -> None:
    assert refund(1200, days_kept=3) == 1200
