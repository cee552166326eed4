import sys


def join(folder, name):
    if sys.platform == "win32":
        return folder + "|" + name
    return folder + "/" + name
