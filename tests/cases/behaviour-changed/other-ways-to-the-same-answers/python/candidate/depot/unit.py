import itertools
import os
import sys

_numbers = itertools.count(1)


def keep(items, wanted):
    return (wanted(item) for item in items)


def greet(name):
    print("Hi " + name, file=sys.stdout)


def ticket(name, joint="-"):
    return name + joint + str(next(_numbers))


def save(path, text):
    with open(path + ".tmp", "w") as file:
        file.write(text)
    os.replace(path + ".tmp", path)


def both(store):
    row = store.get("a")
    return row[0] + row[1]


def announce(emit):
    emit({"kind": 2, "n": 1})
