#!/usr/bin/env python3
"""Lists the commits that two builds of verdiff judged differently.

Give it two `--out` folders of `replay_history.py`, one from each build. It compares each commit's verdict,
and the code, file, lines, tests and id of each finding. Wording, order and timings are not compared.

It exits with 0 if nothing differs, with 1 if a commit differs or has a report in one folder only, and with 2
if it cannot read the reports.
"""

from __future__ import annotations

import json
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import new_parser
from processes import ScriptError, progress


@dataclass(frozen=True)
class Finding:
    """The parts of a finding that a refactor must leave alone."""

    code: str
    file: str | None
    lines: tuple[int, ...]
    tests: tuple[str, ...]
    id: str

    @classmethod
    def from_json(cls, finding: dict[str, Any]) -> Finding:
        lines, tests = tuple(sorted(finding["lines"])), tuple(sorted(finding["tests"]))
        return cls(finding["code"], finding["file"], lines, tests, finding["id"])

    def __str__(self) -> str:
        parts = [self.code]
        if self.file is not None:
            parts.append(self.file)
        if self.lines:
            parts.append("lines " + ", ".join(map(str, self.lines)))
        if self.tests:
            parts.append("tests " + ", ".join(self.tests))
        return "  ".join([*parts, f"[{self.id}]"])


@dataclass(frozen=True)
class Report:
    """What one build said of one commit."""

    verdict: str
    findings: Counter[Finding]


def read_report(path: Path) -> Report:
    try:
        report = json.loads(path.read_text(encoding="utf-8"))
        return Report(report["verdict"], Counter(map(Finding.from_json, report["findings"])))
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ScriptError(f"cannot read {path} as a report: {type(error).__name__}: {error}") from error


def read_replay(folder: Path) -> dict[str, Report]:
    """Reads the reports of one replay, and names each as PROJECT/COMMIT."""
    reports = {f"{path.parent.name}/{path.stem}": read_report(path) for path in folder.glob("*/*.json")}
    if not reports:
        raise ScriptError(
            f"{folder} holds no PROJECT/COMMIT.json. Give an --out folder of replay_history.py."
        )
    return reports


def print_difference(commit: str, before: Report, after: Report) -> None:
    if before.verdict == after.verdict:
        print(f"{commit}: still {after.verdict}")
    else:
        print(f"{commit}: was {before.verdict}, now {after.verdict}")
    for finding in (before.findings - after.findings).elements():
        print(f"  - {finding}")
    for finding in (after.findings - before.findings).elements():
        print(f"  + {finding}")


def compare(before: dict[str, Report], after: dict[str, Report]) -> bool:
    """Prints each difference and a summary, and returns whether the two replays agree."""
    shared = sorted(before.keys() & after.keys())
    differing = [commit for commit in shared if before[commit] != after[commit]]
    for commit in differing:
        print_difference(commit, before[commit], after[commit])

    # A commit that got no verdict has no report, so a missing report may be a crash.
    unpaired = sorted(before.keys() ^ after.keys())
    for commit in unpaired:
        print(f"{commit}: no report in the {'second' if commit in before else 'first'} folder")

    verdicts_changed = sum(before[commit].verdict != after[commit].verdict for commit in differing)
    print(
        f"Compared: {len(shared)}. The same: {len(shared) - len(differing)}. "
        f"Another verdict: {verdicts_changed}. Other findings only: {len(differing) - verdicts_changed}. "
        f"In one folder only: {len(unpaired)}."
    )
    return not differing and not unpaired


def main() -> int:
    parser = new_parser(__doc__)
    parser.add_argument("before", type=Path, help="the reports of the build before your change")
    parser.add_argument("after", type=Path, help="the reports of the build with your change")
    parser.add_argument(
        "--shared-only",
        action="store_true",
        help="compare only the commits that both folders have, as when one replay had --commits",
    )
    options = parser.parse_args()
    try:
        before, after = read_replay(options.before), read_replay(options.after)
        if options.shared_only:
            shared = before.keys() & after.keys()
            if not shared:
                raise ScriptError("the two folders have no commit in common")
            before = {commit: before[commit] for commit in shared}
            after = {commit: after[commit] for commit in shared}
    except ScriptError as error:
        progress(f"error: {error}")
        return 2
    return 0 if compare(before, after) else 1


if __name__ == "__main__":
    sys.exit(main())
