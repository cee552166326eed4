"""Measures a file whose text an import hook changed before compiling it.

Probes go by position, so they follow only the lines that the hook left alone. The other lines are
traced with coverage.py. A line settles only a statement that starts it, never an arm or a condition.
"""

from __future__ import annotations

from difflib import SequenceMatcher
from importlib.util import decode_source
from typing import TYPE_CHECKING

from . import record, tracing

if TYPE_CHECKING:
    from .protocol import FilePlan, Span


def _lines(source: str | bytes) -> list[str]:
    text = source if isinstance(source, str) else decode_source(source)
    return text.replace("\r\n", "\n").rstrip().split("\n")


def _places(old: list[str], new: list[str]) -> dict[int, int]:
    """Where each line went, counting from 1. Nowhere, if the new text is not a version of the old."""
    if len(old) == len(new):
        return {line: line for line in range(1, len(old) + 1)}
    places: dict[int, int] = {}
    matcher = SequenceMatcher(None, old, new, autojunk=False)
    for _, start, end, new_start, new_end in matcher.get_opcodes():
        if end - start == new_end - new_start:
            places.update(zip(range(start + 1, end + 1), range(new_start + 1, new_end + 1)))
    return places if 2 * len(places) > len(old) else {}


def follow(source: str | bytes, path: str, plan: FilePlan) -> FilePlan | None:
    """The plan as it applies to the changed text. Statements that it loses are traced instead."""
    try:
        old, new = _lines(record.read(path)), _lines(source)
    except (OSError, SyntaxError, ValueError):
        return None
    places = _places(old, new)
    if not places:
        return None
    kept = {line: place for line, place in places.items() if old[line - 1] == new[place - 1]}

    followed: FilePlan = {"probes": [], "mutants": [], "recorded": {}}
    traced: dict[int, int] = {}
    for probe in plan["probes"]:
        line = probe["span"]["line"]
        if probe["kind"] == "load":
            followed["probes"].append(probe)
        elif span := _moved(probe["span"], kept):
            followed["probes"].append({**probe, "span": span})
        elif probe["kind"] == "statement" and line in places and line not in kept:
            starts_its_line = not old[line - 1][: probe["span"]["column"]].strip()
            if starts_its_line:
                traced[places[line]] = probe["slot"]
    for mutant in plan["mutants"]:
        if span := _moved(mutant["span"], kept):
            followed["mutants"].append({**mutant, "span": span})
    if traced and record.plan["coverage"]:
        tracing.trace(path, traced)
    return followed


def _moved(span: Span, kept: dict[int, int]) -> Span | None:
    """Where the span went, if the hook left its first and last lines alone."""
    if span["line"] not in kept or span["endLine"] not in kept:
        return None
    return {**span, "line": kept[span["line"]], "endLine": kept[span["endLine"]]}
