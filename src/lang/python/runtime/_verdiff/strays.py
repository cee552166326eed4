"""Keeps a thread that outlives a test which did not pass from witnessing for the tests after it.

The map does not say which thread marked it. So, only while such a thread lives, probes mark a stand-in
that does look.
"""

from __future__ import annotations

import builtins
from threading import Thread, get_ident
from threading import enumerate as all_threads

from .record import MAP_NAME, hits

# A pool keeps the workers that one test happened to start, and they serve every later one.
POOLS = ("concurrent.futures.", "multiprocessing.pool")

_strays: dict[int | None, Thread] = {}
_slots: set[int] = set()


class _Sorter:
    def __getitem__(self, slot: int) -> int:
        return hits.map[slot]

    def __setitem__(self, slot: int, value: int) -> None:
        # A new thread may have the number of one that has ended.
        thread = _strays.get(get_ident())
        if thread is not None and thread.is_alive():
            _slots.add(slot)
        else:
            hits.map[slot] = value


def running() -> set[Thread]:
    return set(all_threads())


def add_all_but(known: set[Thread]) -> None:
    for thread in running() - known:
        if not str(getattr(getattr(thread, "_target", None), "__module__", "")).startswith(POOLS):
            _strays[thread.ident] = thread
            setattr(builtins, MAP_NAME, _Sorter())


def drain() -> list[int]:
    """The probes that stray threads hit since the last call."""
    if _strays and not any(thread.is_alive() for thread in _strays.values()):
        _strays.clear()
        setattr(builtins, MAP_NAME, hits.map)
    return [_slots.pop() for _ in range(len(_slots))]
