def ships(order):
    return order["total"] > 0


def fee(total, is_member):
    if total > 100:
        return 0
    return 5
