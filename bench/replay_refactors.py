#!/usr/bin/env python3
"""Judges real refactoring commits at level `compared`, and lists each `behaviour-changed`.

`refactors.toml` names the commits, and those whose findings were labelled true. Any other commit that gets
the finding counts as a false alarm. Reports are kept in `--out`, so an interrupted run resumes; give each
build a folder of its own.
"""

from __future__ import annotations

import json
import tomllib
from collections.abc import Container, Iterator
from pathlib import Path
from typing import Any

import replay_applications
import replay_history
from environments import BENCH, CACHE
from harness import Expectations, new_parser, print_table, run_script
from processes import git, progress
from verdiff import Verdiff

REFACTORS = tomllib.loads((BENCH / "refactors.toml").read_text(encoding="utf-8"))
Report = dict[str, Any]


def prepare(
    name: str, mirrors: Path | None, verdiff: Verdiff
) -> tuple[Path, dict[str, str], tuple[str, ...]]:
    """The project's folder, its variables, and its options."""
    for history in replay_history.HISTORIES:
        if history.name == name:
            return *replay_history.prepare(history, mirrors, verdiff), history.options
    (application,) = (each for each in replay_applications.APPLICATIONS if each.name == name)
    return *replay_applications.prepare(application, mirrors, verdiff), application.options


def replay(name: str, options: Any, verdiff: Verdiff, expect: Expectations) -> Iterator[tuple[str, Report]]:
    folder, env, own_options = prepare(name, options.mirrors, verdiff)
    out = options.out.resolve() / name
    for commit in REFACTORS["commits"][name]:
        report = out / f"{git(folder, 'rev-parse', commit).strip()}.json"
        if not report.exists():
            replayed = verdiff.replay(folder, env, commit, out, *own_options, level="compared")
            progress(f"{name}, {replayed.wall:.0f} s: {replayed.stdout.partition(chr(10))[0]}")
            expect.that(report.exists(), f"{name} {commit} has no verdict: {replayed.tail()}")
        if report.exists():
            yield commit, json.loads(report.read_text(encoding="utf-8"))


def differences(report: Report) -> list[str]:
    return [finding["message"] for finding in report["findings"] if finding["code"] == "behaviour-changed"]


def was_compared(report: Report) -> bool:
    return bool(differences(report)) or "Old and new code" in json.dumps(report)


def row(name: str, reports: dict[str, Report], true: Container[str]) -> dict[str, str]:
    differing = [commit for commit, report in reports.items() if differences(report)]
    return {
        "Project": name,
        "Commits": str(len(reports)),
        "Had calls compared": str(sum(map(was_compared, reports.values()))),
        "SAFE": str(sum(report["verdict"] == "SAFE" for report in reports.values())),
        "A true difference": str(sum(commit in true for commit in differing)),
        "A false alarm": str(sum(commit not in true for commit in differing)),
    }


def main(expect: Expectations) -> None:
    parser = new_parser(__doc__)
    parser.add_argument("--verdiff", metavar="PATH", help="the binary (default: build this checkout)")
    parser.add_argument("--out", type=Path, default=CACHE / "refactors", help="where reports are kept")
    parser.add_argument("--mirrors", type=Path, help="a folder with local clones, as OWNER+NAME/repo")
    parser.add_argument("--projects", nargs="+", choices=REFACTORS["commits"], default=REFACTORS["commits"])
    options = parser.parse_args()
    verdiff = Verdiff.find(options.verdiff)
    replays = {name: dict(replay(name, options, verdiff, expect)) for name in options.projects}
    for name, reports in replays.items():
        for commit, report in reports.items():
            for message in differences(report):
                print(f"{name} {commit}: {message}")
            if commit in REFACTORS["true"]:
                expect.that(bool(differences(report)), f"{name} {commit}: its difference was not found")
    replays["all"] = {commit: report for reports in replays.values() for commit, report in reports.items()}
    print_table([row(name, reports, REFACTORS["true"]) for name, reports in replays.items()])


if __name__ == "__main__":
    run_script(main)
