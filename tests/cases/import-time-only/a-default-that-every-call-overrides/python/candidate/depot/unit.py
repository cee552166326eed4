def pack(items, size=8):
    return items // size
