def pad(width=1):
    return width
