"""Rations the work of recording. It counts parts of values and not seconds, so that every run stops alike."""

from __future__ import annotations

from collections import Counter

from . import plan

# What these cost, beside the parts of an input.
FOR_A_CALL = 20
FOR_A_FORK = 500
# No function gets less than this share of an allowance, however many there are.
MOST_SHARES = 8
MOST_IN_A_TEST = 12
OVERDRAFT = 2


class Allowance:
    """For the tests' own calls in one process. The functions that share it get equal parts."""

    def __init__(self, parts: int, *, leading: bool) -> None:
        sharing = sum(function["leadsToTheChange"] == leading for function in plan["functions"])
        self.each = parts // min(max(sharing, 1), MOST_SHARES)
        self.spent: Counter[int] = Counter()

    def calls_in_a_test(self, function: int) -> int:
        """Once the allowance is spent, a test's first call still counts for a while."""
        times_spent = self.spent[function] // self.each
        return MOST_IN_A_TEST if times_spent == 0 else int(times_spent < OVERDRAFT)

    def charge(self, function: int, parts: int) -> None:
        self.spent[function] += parts + FOR_A_CALL


_for_the_change = Allowance(50_000, leading=True)
_for_onlookers = Allowance(15_000, leading=False)


def allowance(function: int) -> Allowance:
    return _for_the_change if plan["functions"][function]["leadsToTheChange"] else _for_onlookers


class Ration:
    """For the nearby inputs of one call. It is a share of what is left, so the last tests still get some."""

    left_for_all = 160_000
    SHARES = 24
    SHARES_FOR_ONLOOKERS = 96
    FEWEST_INPUTS = 5

    def __init__(self, function: int, parts: int) -> None:
        self.for_a_call = parts + FOR_A_CALL
        leads = plan["functions"][function]["leadsToTheChange"]
        self.left = Ration.left_for_all // (Ration.SHARES if leads else Ration.SHARES_FOR_ONLOOKERS)
        self.fewest = Ration.FEWEST_INPUTS if leads else 0

    def inputs(self, done: int) -> int:
        """How many more inputs may be tried, after `done` of them."""
        return max(self.left // self.for_a_call, self.fewest - done)

    def charge_a_fork(self, calls: int, parts_of_answers: int) -> None:
        cost = FOR_A_FORK + calls * self.for_a_call + parts_of_answers
        self.left -= cost
        Ration.left_for_all -= cost
