from dataclasses import dataclass


@dataclass
class Bin:
    count: int = 0
    spare: int = 0

    def empty(self):
        self.count = 0
        self.spare = 0
