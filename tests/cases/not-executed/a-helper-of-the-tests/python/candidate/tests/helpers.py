def spare():
    return 2
