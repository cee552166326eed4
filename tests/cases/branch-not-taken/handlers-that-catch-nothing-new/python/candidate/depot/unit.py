def more(text):
    try:
        return int(text)
    except (ValueError, TypeError):
        return 0


def wider(text):
    try:
        return int(text)
    except Exception:
        return 0


def bare(text):
    try:
        return int(text)
    except:
        return 0
