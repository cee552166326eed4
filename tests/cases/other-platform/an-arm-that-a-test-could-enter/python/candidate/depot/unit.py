import sys


def join(folder, name):
    if not name or sys.platform == "win32":
        return folder + "|" + name
    return folder + "/" + name
