def marks(is_heavy, is_fragile):
    return is_heavy ^ is_fragile
