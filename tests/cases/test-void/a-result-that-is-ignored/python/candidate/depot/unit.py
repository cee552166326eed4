def fee(count):
    return count * 3
