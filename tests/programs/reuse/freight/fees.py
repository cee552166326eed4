"""Each fee reaches its strict test by another way than a call from that test."""


def memoized(weight):
    if weight > 20:
        return weight * 3 - 1
    return weight * 2 + 1


def tabled(weight):
    if weight > 20:
        return weight * 3 - 2
    return weight * 2 + 2


def per_object(weight):
    if weight > 20:
        return weight * 3 - 3
    return weight * 2 + 3


def per_class(weight):
    if weight > 20:
        return weight * 3 - 4
    return weight * 2 + 4


def enclosed(weight):
    if weight > 20:
        return weight * 3 - 5
    return weight * 2 + 5


def in_session(weight):
    if weight > 20:
        return weight * 3 - 6
    return weight * 2 + 6


def in_module(weight):
    if weight > 20:
        return weight * 3 - 7
    return weight * 2 + 7


def at_load(weight):
    if weight > 20:
        return weight * 3 - 8
    return weight * 2 + 8


def on_disk(weight):
    if weight > 20:
        return weight * 3 - 9
    return weight * 2 + 9


def in_variable(weight):
    if weight > 20:
        return weight * 3 - 10
    return weight * 2 + 10


def registered(weight):
    if weight > 20:
        return weight * 3 - 11
    return weight * 2 + 11


def in_child(weight):
    if weight > 20:
        return weight * 3 - 12
    return weight * 2 + 12


def in_fixture_value(weight):
    if weight > 20:
        return weight * 3 - 13
    return weight * 2 + 13


def in_thread(weight):
    if weight > 20:
        return weight * 3 - 14
    return weight * 2 + 14


def direct(weight):
    if weight > 20:
        return weight * 3 - 15
    return weight * 2 + 15
