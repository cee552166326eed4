"""Tries a run's failures again in a fork from before its first test, which spares starting the runner twice.

The fork shares the run's files. So it is used only if the tests have altered none, and started no process
that could have. Otherwise verdiff makes the retry in a fresh tree, as it does for every other runner.
"""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from . import record, session
from .effects_on_disk import PROCESS_EVENTS, altered_path
from .record import Real

# pytest gives each session a folder of its own in there.
PRIVATE = "/pytest-of-"


class Spare:
    """A copy of the runner that waits to hear which tests failed."""

    def __init__(self, runner: str, run_again: Callable[[list[int]], None]) -> None:
        self.is_spoiled = threading.active_count() > 1
        self.orders = self.done = -1
        if self.is_spoiled:
            return
        (orders, self.orders), (self.done, done) = os.pipe(), os.pipe()
        # It is a grandchild, so that a test which waits for all its children does not wait for it.
        if (child := os.fork()) == 0:
            try:
                if os.fork() == 0:
                    Real.close(self.orders)
                    self._serve(orders, runner, run_again)
            finally:
                os._exit(0)
        os.waitpid(child, 0)
        Real.close(orders)
        Real.close(done)
        sys.addaudithook(self._watch)

    @staticmethod
    def _serve(orders: int, runner: str, run_again: Callable[[list[int]], None]) -> None:
        failed = b"".join(iter(lambda: Real.read(orders, 1 << 16), b"")).split()
        if failed:
            record.Events.prefix = "retry"
            session.begin(runner, [])
            run_again([int(place) for place in failed])
            session.end()

    def _watch(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in PROCESS_EVENTS or PRIVATE not in (altered_path(event, arguments) or PRIVATE):
            self.is_spoiled = True

    def retry(self, failed: Iterable[int]) -> None:
        """Takes the tests' places among those chosen, and returns once they have run again."""
        places = "" if self.is_spoiled else " ".join(map(str, failed))
        # A test may have closed the pipes.
        with suppress(OSError, ValueError):
            with open(self.orders, "wb") as orders:
                orders.write(places.encode())
            if places:
                Real.read(self.done, 1)
