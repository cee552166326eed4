import random


def roll():
    return int(random.random() * 600) + 1
