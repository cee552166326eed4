from dataclasses import dataclass


@dataclass
class Bin:
    count: int = 0

    def empty(self):
        self.count = 0
