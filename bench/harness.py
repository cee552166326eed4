"""Gives the measuring scripts their common options, tables and exit codes.

A script exits with 1 when an expectation fails, and with 2 when it cannot run. Times are printed and never
judged, since they depend on what else the machine is doing.
"""

from __future__ import annotations

import argparse
import os
import platform
import statistics
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import NoReturn

from environments import find_interpreter
from processes import Run, ScriptError, progress
from projects import PROJECTS
from workspaces import Workspace, prepare


class Expectations:
    """Counts failed expectations, so that one does not hide the rest."""

    def __init__(self) -> None:
        self.checked = 0
        self.failures: list[str] = []

    def that(self, holds: bool, otherwise: str) -> None:
        """Records `otherwise` as a failure unless `holds`."""
        self.checked += 1
        if not holds:
            progress(f"WRONG: {otherwise}")
            self.failures.append(otherwise)

    def equal(self, subject: str, found: object, expected: object) -> None:
        """Records a failure unless the two are equal."""
        self.that(found == expected, f"{subject}: expected {expected}, found {found}")


def run_script(main: Callable[[Expectations], None]) -> NoReturn:
    """Calls a script's `main`, sums up its expectations, and exits."""
    expect = Expectations()
    try:
        main(expect)
    except ScriptError as error:
        progress(f"error: {error}")
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
    print(f"{expect.checked - len(expect.failures)} of {expect.checked} expectations held.")
    for failure in expect.failures:
        print(f"WRONG: {failure}")
    sys.exit(1 if expect.failures else 0)


def positive(text: str) -> int:
    """The type of an option that counts something."""
    if (number := int(text)) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return number


def new_parser(description: str | None) -> argparse.ArgumentParser:
    """A parser whose help keeps the layout of the script's docstring."""
    return argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )


def add_timing_options(parser: argparse.ArgumentParser) -> None:
    """Adds `--verdiff` and `--repeats`."""
    parser.add_argument("--verdiff", metavar="PATH", help="the binary (default: build this checkout)")
    parser.add_argument("--repeats", type=positive, default=3, metavar="N", help="timed rounds (default: 3)")


def add_project_options(parser: argparse.ArgumentParser, pythons: Sequence[str]) -> None:
    """Adds `--projects` and `--pythons`, which `chosen_workspaces` reads."""
    parser.add_argument(
        "--projects", nargs="+", choices=PROJECTS, default=list(PROJECTS), help="default: all"
    )
    parser.add_argument(
        "--pythons",
        nargs="+",
        default=pythons,
        metavar="PYTHON",
        help=f"versions or paths (default: {' '.join(pythons)})",
    )


def chosen_workspaces(options: argparse.Namespace) -> Iterator[Workspace]:
    """Prepares each chosen project for each chosen Python."""
    interpreters = [find_interpreter(python) for python in options.pythons]
    for name in options.projects:
        for interpreter in interpreters:
            yield prepare(PROJECTS[name], interpreter)


def median_wall(runs: Sequence[Run]) -> float:
    """The median wall time, in seconds."""
    return statistics.median(run.wall for run in runs)


def wall_ratio(runs: Sequence[Run], yardsticks: Sequence[Run]) -> float:
    """The median ratio within a round, which a slow spell of the machine moves less than either time."""
    return statistics.median(
        run.wall / yardstick.wall for run, yardstick in zip(runs, yardsticks, strict=True)
    )


def cpu_ratio(runs: Sequence[Run], yardsticks: Sequence[Run]) -> float:
    """As `wall_ratio`, for CPU time."""
    return statistics.median(run.cpu / yardstick.cpu for run, yardstick in zip(runs, yardsticks, strict=True))


def print_conditions(repeats: int) -> None:
    """Says what the figures were measured on."""
    cores, load = len(os.sched_getaffinity(0)), os.getloadavg()[1]
    print(f"Median of {repeats} interleaved; {platform.machine()}, {cores} cores, load {load:.1f}.\n")


def print_table(rows: Sequence[dict[str, str]]) -> None:
    """Prints rows with the same keys as a Markdown table."""
    if not rows:
        return
    widths = {key: max(len(key), *(len(row[key]) for row in rows)) for key in rows[0]}
    heading = [{key: key for key in widths}, {key: "-" * width for key, width in widths.items()}]
    for row in [*heading, *rows]:
        print("| " + " | ".join(row[key].ljust(width) for key, width in widths.items()) + " |")
    print()
