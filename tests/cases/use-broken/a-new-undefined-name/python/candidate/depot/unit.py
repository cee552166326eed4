def check(count):
    raise StockError(count)
