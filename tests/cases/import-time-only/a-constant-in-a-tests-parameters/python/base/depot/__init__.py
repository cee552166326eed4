from .unit import RESERVE as SPARE
