import os


def header():
    return "Token " + os.environ["DEPOT_TOKEN"]
