def refund(paid, days):
    if days > 30:
        return 0
    return paid
