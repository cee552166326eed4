def marks(is_heavy, is_fragile):
    return int(is_heavy ^ is_fragile)
