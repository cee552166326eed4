def pack(items, size=6):
    return items // size
