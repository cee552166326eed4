def refund(paid, days):
    if not days <= 30:
        return 0
    return paid
