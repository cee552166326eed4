"""Rations the work of recording. It counts parts of values and not seconds, so that every run stops alike."""

from __future__ import annotations

from collections import Counter

from . import plan

# What a call costs beside the parts of its input.
FOR_A_CALL = 20
# No function gets less than this share of an allowance, however many there are.
MOST_SHARES = 8


class Allowance:
    """For one process. The functions that share it get equal parts."""

    def __init__(self, parts: int, *, leading: bool) -> None:
        sharing = sum(function["leadsToTheChange"] == leading for function in plan["functions"])
        self.each = parts // min(max(sharing, 1), MOST_SHARES)
        self.spent: Counter[int] = Counter()

    def is_spent(self, function: int) -> bool:
        return self.spent[function] >= self.each

    def charge(self, function: int, parts: int, calls: int = 1) -> None:
        self.spent[function] += calls * (parts + FOR_A_CALL)


own_calls = Allowance(40_000, leading=True)
onlookers = Allowance(20_000, leading=False)
nearby_calls = Allowance(120_000, leading=True)
