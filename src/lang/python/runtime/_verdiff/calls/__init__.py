"""Records the calls of the watched functions, for level `compared`. The judge compares them."""

from __future__ import annotations

import random
from collections import Counter
from typing import TYPE_CHECKING

from .. import record

if TYPE_CHECKING:
    from ..protocol import CallPlan
    from ..session import Test
    from .observation import Observation

plan: CallPlan = record.load("calls")
# Both versions must draw the same numbers.
SEED = 1


class Current:
    """What is known of the test that is running."""

    test: Test | None = None
    observations: list[Observation]
    # By function: how many calls were looked at, and how many were given nearby inputs.
    looked_at: Counter[int]
    explored: Counter[int]
    # A changed function has run, so any later call may show what it left behind.
    has_met_the_change = False


def begin_test(test: Test) -> None:
    Current.test = test if test.name is not None else None
    Current.observations, Current.looked_at, Current.explored = [], Counter(), Counter()
    Current.has_met_the_change = False
    # Tests that share a database must still draw different numbers.
    random.seed(f"{test.file} {test.name} {test.row}")


def end_test() -> None:
    test, Current.test = Current.test, None
    if test is None or test.name is None:
        return
    unrecorded = Current.looked_at - Counter(observation.number for observation in Current.observations)
    for observation in Current.observations:
        if observation.is_of_interest():
            record.emit(
                {
                    "event": "call",
                    "function": observation.number,
                    "file": test.file,
                    "test": test.name,
                    "row": test.row,
                    "input": observation.before.public,
                    "answer": observation.answer(test),
                    "nearby": observation.nearby,
                    "unrecorded": unrecorded.pop(observation.number, 0),
                }
            )
