def pallets(count):
    return count // 40
