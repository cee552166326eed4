def pack(items, size=2 * 3):
    return items // size
