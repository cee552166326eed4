import itertools
import os
import sys

_numbers = itertools.count(1)


def keep(items, wanted):
    for item in items:
        yield wanted(item)


def greet(name):
    print("Hi ", end="")
    sys.stdout.write(name + "\n")


def ticket(name):
    return name + "-" + str(next(_numbers))


def save(path, text):
    with open(path, "w") as file:
        file.write(text)


def both(store):
    return store.get("a")[0] + store.get("a")[1]


def announce(emit):
    emit({"n": 1, "kind": 2})
