def pad(width=2):
    return width
