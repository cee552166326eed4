def fee(count):
    int(count)
