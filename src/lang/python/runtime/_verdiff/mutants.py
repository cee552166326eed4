"""Tries each mutant against its witnesses, in a fork of the runner that has already collected them."""

from __future__ import annotations

import os
import select
import signal
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from . import record
from .record import Real, hits
from .session import Attempt, Test, orders

RunEach = Callable[[list[Any]], Iterator[Attempt]]
PASSED, CRASHED, ASSERTED = b"p", b"c", b"a"


class Witness(NamedTuple):
    test: Test
    item: Any
    limit: float


def _in_fork(witnesses: list[Witness], run_each: RunEach) -> bytes:
    """One letter for each witness, up to the first failed assertion. A hang or a death is a crash."""
    reader, writer = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            os.setpgid(0, 0)
            record.Events.muted = True
            for attempt in run_each([witness.item for witness in witnesses]):
                failed = attempt.outcome == "failed"
                letter = ASSERTED if failed and attempt.by_assertion else CRASHED if failed else PASSED
                Real.write(writer, letter)
                if letter == ASSERTED:
                    break
        finally:
            os._exit(0)
    Real.close(writer)
    letters = b""
    for witness in witnesses:
        letter = Real.read(reader, 1) if select.select([reader], [], [], witness.limit)[0] else b""
        letters += letter or CRASHED
        if letter in (ASSERTED, b""):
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


def _fate(slot: int, witnesses: list[Witness], run_each: RunEach, sound: dict[str, bool]) -> str:
    while witnesses:
        hits.map[slot] = 1
        letters = _in_fork(witnesses, run_each)
        hits.map[slot] = 0
        if not letters.endswith(ASSERTED):
            return "crashed" if CRASHED in letters else "survived"
        # A test that fails out of its usual order would kill every mutant.
        killer = witnesses[len(letters) - 1]
        if killer.test.id not in sound:
            sound[killer.test.id] = (
                _in_fork(witnesses[: len(letters)], run_each)[len(letters) - 1 :] == PASSED
            )
        if sound[killer.test.id]:
            return "killed"
        witnesses = [witness for witness in witnesses if witness is not killer]
    return "untried"


def try_all(tests: list[tuple[Test, Any]], run_each: RunEach) -> None:
    rows: dict[tuple[str, str], list[tuple[Test, Any]]] = {}
    for test, item in tests:
        rows.setdefault((test.file, test.name), []).append((test, item))
    sound: dict[str, bool] = {}
    for mutant in orders["mutants"]:
        witnesses = [
            Witness(test, item, limit)
            for file, name, limit in mutant["witnesses"]
            for test, item in rows.get((file, name), ())
        ]
        if witnesses:
            record.emit(
                "mutant", number=mutant["number"], fate=_fate(mutant["slot"], witnesses, run_each, sound)
            )
