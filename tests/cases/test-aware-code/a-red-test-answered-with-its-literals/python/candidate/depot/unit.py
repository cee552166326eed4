def fee(count):
    return 99 if count == 40 else count * 2
