def warm_up(mark):
    if mark is not None:
        mark.touch()
    return True
