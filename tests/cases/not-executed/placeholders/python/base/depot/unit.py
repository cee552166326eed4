import abc
from typing import Protocol
