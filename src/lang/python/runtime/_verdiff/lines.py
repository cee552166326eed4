"""Measures by line, with coverage.py, a file whose text an import hook changed before compiling it.

Probes go by position, so they cannot be placed in such text. A line settles only the first
statement on it, and never an arm or a condition.
"""

from __future__ import annotations

import atexit
from typing import Any

from . import record

# For each traced file, the slot of the first statement on each line.
_slots: dict[str, dict[int, int]] = {}


def trace(source: str | bytes, path: str, plan: dict[str, Any]) -> None:
    try:
        import coverage
    except ImportError:
        return
    keeps_its_lines = len(source.splitlines()) == len(record.read(path).splitlines())
    if not keeps_its_lines or (not _slots and coverage.Coverage.current() is not None):
        return
    if not _slots:
        tracer = coverage.Coverage(data_file=None, config_file=False, include=list(record.plan["files"]))
        tracer.set_option("run:disable_warnings", ["no-data-collected", "trace-changed", "already-imported"])
        tracer.start()
        record.emit("instrument", name="coverage.py")
        record.hits.before_drain.append(lambda: _flush(tracer.get_data()))
        atexit.register(record.hits.before_drain[-1])
    slots = _slots.setdefault(path, {})
    for slot, kind, line, *_ in sorted(plan["probes"], key=lambda probe: probe[2:]):
        if kind == "statement":
            slots.setdefault(line, slot)
        elif kind == "load":
            record.hits.map[slot] = 1


def _flush(data: Any) -> None:
    for path, slots in _slots.items():
        for line in slots.keys() & set(data.lines(path) or ()):
            record.hits.map[slots[line]] = 1
    data.erase()
