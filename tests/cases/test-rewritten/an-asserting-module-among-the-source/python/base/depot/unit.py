def fee(count):
    return count * 2
