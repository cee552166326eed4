def ships(order):
    return order["amount"] > 0 and order["paid"]


def fee(total, is_member):
    return 0 if total > 100 and is_member else 5
