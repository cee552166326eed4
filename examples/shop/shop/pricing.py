"""Works out what an order costs, and what a return pays back."""

from dataclasses import dataclass

SHIPPING = 495
FREE_SHIPPING_FROM = 5000
RETURN_DAYS = 30


@dataclass(frozen=True)
class Item:
    name: str
    price: int
    quantity: int = 1


def subtotal(items: list[Item]) -> int:
    amount = 0
    for item in items:
        amount += item.price * item.quantity
    return amount


def shipping(amount: int) -> int:
    if amount >= FREE_SHIPPING_FROM:
        return 0
    return SHIPPING


def total(items: list[Item]) -> int:
    amount = subtotal(items)
    return amount + shipping(amount)


def refund(paid: int, days_kept: int) -> int:
    """A late return pays back half."""
    if days_kept > RETURN_DAYS:
        return paid // 2
    return paid
