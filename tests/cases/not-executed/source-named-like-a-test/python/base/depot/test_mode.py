def spare():
    return 1
