def more(text):
    try:
        return int(text)
    except ValueError:
        return 0


def wider(text):
    try:
        return int(text)
    except ValueError:
        return 0


def bare(text):
    try:
        return int(text)
    except ValueError:
        return 0
