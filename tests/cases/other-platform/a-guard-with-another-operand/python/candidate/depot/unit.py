import sys


def join(folder, name):
    if name and sys.platform == "win32":
        return folder + "|" + name
    return folder + "/" + name
