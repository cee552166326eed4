import abc
from typing import Protocol


class Base:
    def run(self): ...
