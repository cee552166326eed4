import os


def fee(count):
    return 0 if os.getenv("DEPOT_FREE") else count
