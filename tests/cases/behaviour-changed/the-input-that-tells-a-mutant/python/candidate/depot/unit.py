def refund(paid, days):
    if 30 < days:
        return 0
    return paid
