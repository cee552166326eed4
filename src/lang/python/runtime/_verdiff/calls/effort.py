"""Rations the work of recording. It counts parts of values and not seconds, so that every run stops alike."""

from __future__ import annotations

from collections import Counter
from typing import ClassVar

from . import plan

# What these cost, beside the parts of an input.
FOR_A_CALL = 20
FOR_A_FORK = 1000
# No function gets less than this share of an allowance, however many there are.
MOST_SHARES = 8
MOST_IN_A_TEST = 12
# One call's nearby inputs get this share of what is left for all.
SHARES = 24
SHARES_FOR_ONLOOKERS = 96
# Whatever is left, each call gets this many inputs, and the functions' first calls share a greater number.
FEWEST_INPUTS = 5
FOR_FIRST_CALLS = 150


class Allowance:
    """For the tests' own calls in one process. The functions that share it get equal parts."""

    def __init__(self, parts: int, *, leading: bool) -> None:
        self.leading = leading
        self.sharing = max(sum(function["leadsToTheChange"] == leading for function in plan["functions"]), 1)
        self.each = parts // min(self.sharing, MOST_SHARES)
        self.spent: Counter[int] = Counter()

    def calls_in_a_test(self, function: int) -> int:
        """Each test was chosen for the change's sake, so its first call that leads there always counts."""
        return MOST_IN_A_TEST if self.spent[function] < self.each else int(self.leading)

    def charge(self, function: int, parts: int) -> None:
        self.spent[function] += parts + FOR_A_CALL


_for_the_change = Allowance(50_000, leading=True)
_for_onlookers = Allowance(25_000, leading=False)


def allowance(function: int) -> Allowance:
    return _for_the_change if plan["functions"][function]["leadsToTheChange"] else _for_onlookers


class Ration:
    """For the nearby inputs of one call. It is a share of what is left, so the last tests still get some."""

    left_for_all = 160_000
    served: ClassVar[set[int]] = set()

    def __init__(self, function: int, parts: int) -> None:
        self.for_a_call = parts + FOR_A_CALL
        leads = plan["functions"][function]["leadsToTheChange"]
        self.left = Ration.left_for_all // (SHARES if leads else SHARES_FOR_ONLOOKERS)
        self.fewest = FEWEST_INPUTS if leads else 0
        # A method that changes its object takes a fork for each input, and must still get to its boundaries.
        if leads and function not in Ration.served:
            Ration.served.add(function)
            self.fewest = max(FOR_FIRST_CALLS // max(_for_the_change.sharing, 3), FEWEST_INPUTS)

    def inputs(self, done: int) -> int:
        """How many more inputs may be tried, after `done` of them."""
        return max(self.left // self.for_a_call, self.fewest - done)

    def charge_a_fork(self, calls: int, parts_of_answers: int) -> None:
        cost = FOR_A_FORK + calls * self.for_a_call + parts_of_answers
        Ration.left_for_all -= min(cost, max(self.left, 0))
        self.left -= cost
