import os


def header():
    return "Bearer " + os.environ["DEPOT_TOKEN"]
