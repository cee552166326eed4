import math

from depot import unit


def test_rounded(monkeypatch):
    monkeypatch.setattr("builtins.math", math, raising=False)
    assert unit.rounded(1.5) == 2
