"""Tries each mutant against its witnesses, in a fork of the runner that has already collected them."""

from __future__ import annotations

import os
import select
import signal
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from . import record
from .record import Real, hits
from .session import Attempt, Test, test_plan

if TYPE_CHECKING:
    from .protocol import MutantOutcome

RunEach = Callable[[list[Any]], Iterator[Attempt]]
PASSED, CRASHED, ASSERTED, HUNG = b"p", b"c", b"a", b"h"
# With no mutant, a witness gets this many times its limit: it may now pay for a shared fixture alone.
PATIENCE = 30
SLOWDOWN = 3


class Witness(NamedTuple):
    test: Test
    item: Any
    limit: float


def _letter(attempt: Attempt) -> bytes:
    if attempt.outcome != "failed":
        return PASSED
    return ASSERTED if attempt.by_assertion else CRASHED


def _in_fork(items: list[Any], limits: list[float], run_each: RunEach) -> list[bytes]:
    """One letter for each test, up to the first that fails an assertion, hangs or dies."""
    reader, writer = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            os.setpgid(0, 0)
            record.Events.muted = True
            for attempt in run_each(items):
                letter = _letter(attempt)
                Real.write(writer, letter)
                if letter == ASSERTED:
                    break
        finally:
            os._exit(0)
    Real.close(writer)
    letters = []
    for limit in limits:
        letter = Real.read(reader, 1) if select.select([reader], [], [], limit)[0] else HUNG
        letters.append(letter or CRASHED)
        if letter not in (PASSED, CRASHED):
            break
    for kill in (os.killpg, os.kill):
        try:
            kill(child, signal.SIGKILL)
        except OSError:
            continue
    os.waitpid(child, 0)
    Real.close(reader)
    hits.map[record.IN_TEST] = 0
    return letters


class Trials:
    """A test that fails, or is slow, out of its usual order would seem to notice every mutant.

    So a witness is believed only after it has passed, in time, with no mutant.
    """

    def __init__(self, run_each: RunEach) -> None:
        self.run_each = run_each
        # Seconds to allow beyond the limit, for each witness that has been checked and passed.
        self.grace: dict[Test, float] = {}
        self.unsound: set[Test] = set()

    def check(self, witnesses: list[Witness]) -> None:
        """Runs the last of the witnesses, after the others, with no mutant."""
        started = Real.clock()
        limits = [witness.limit * PATIENCE for witness in witnesses]
        letters = _in_fork([witness.item for witness in witnesses], limits, self.run_each)
        if letters[len(witnesses) - 1 :] == [PASSED]:
            self.grace[witnesses[-1].test] = (Real.clock() - started) * SLOWDOWN
        else:
            self.unsound.add(witnesses[-1].test)

    def outcome(self, slot: int, witnesses: list[Witness]) -> MutantOutcome:
        while witnesses := [witness for witness in witnesses if witness.test not in self.unsound]:
            limits = [witness.limit + self.grace.get(witness.test, 0) for witness in witnesses]
            hits.map[slot] = 1
            letters = _in_fork([witness.item for witness in witnesses], limits, self.run_each)
            hits.map[slot] = 0
            failures = [at for at, letter in enumerate(letters) if letter != PASSED]
            if not failures:
                return "survived"
            last = witnesses[failures[-1]]
            if last.test not in self.grace:
                self.check(witnesses[: failures[-1] + 1])
                was_hurried = letters[-1] == HUNG and self.grace.get(last.test, 0) > last.limit
                if last.test in self.unsound or was_hurried:
                    continue
            return "killed" if letters[-1] == ASSERTED else "crashed"
        return "untried"


def try_all(tests: list[tuple[Test, Any]], run_each: RunEach) -> None:
    rows: dict[tuple[str, str | None], list[tuple[Test, Any]]] = {}
    for test, item in tests:
        rows.setdefault((test.file, test.name), []).append((test, item))
    trials = Trials(run_each)
    for trial in test_plan["mutants"]:
        witnesses = [
            Witness(test, item, planned["limit"])
            for planned in trial["witnesses"]
            for test, item in rows.get((planned["file"], planned["name"]), ())
        ]
        if witnesses:
            outcome = trials.outcome(trial["slot"], witnesses)
            record.emit({"event": "mutant", "number": trial["number"], "outcome": outcome})
