import abc
from typing import Protocol


class Sized(Protocol):
    name: str

    def size(self) -> int: ...


class Base(abc.ABC):
    @abc.abstractmethod
    def run(self): ...
