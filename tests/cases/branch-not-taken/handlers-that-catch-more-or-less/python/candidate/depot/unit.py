def wider(text):
    try:
        return int(text)
    except (ValueError, OverflowError):
        return 0


def narrower(text):
    try:
        return int(text)
    except ValueError:
        return 0
