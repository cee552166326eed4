def label(count):
    return [
        count,
        "full" if count > 99 else "open",
    ]
