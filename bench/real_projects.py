#!/usr/bin/env python3
"""Judges three changes to each of three real projects, and times verdiff against the plain suite.

A tested refactor must be SAFE, a planted bug UNSAFE with its test named, and a change that no test reaches
UNPROVEN with its line named. The suite must have the same counts under verdiff as it has alone.

The refactor is the change that is timed. Each round runs the plain suite, then verdiff with an empty cache
(cold), then verdiff again with the cache that this left (warm).
"""

from __future__ import annotations

import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import harness
from edits import Edit
from harness import Expectations, cpu_ratio, median_wall, wall_ratio
from processes import Run, progress
from verdiff import Judgement, Verdiff
from workspaces import Workspace

OUTCOMES = ("passed", "failed", "skipped", "expectedFailures")


@dataclass(frozen=True)
class Trial:
    """verdiff on one project and one Python. `alone` counts the plain suite's outcomes."""

    verdiff: Verdiff
    workspace: Workspace
    alone: Counter[str]
    expect: Expectations

    def judge(self, name: str, edit: Edit, cache: Path, verdict: str) -> Judgement:
        """Judges an edit, and checks what must hold of every report."""
        workspace, subject = self.workspace, f"{self.workspace}, {name}"
        judgement = self.verdiff.verify(workspace.source, workspace.env, edit.diff(workspace.source), cache)
        progress(f"{subject}: {judgement} in {judgement.run.wall:.1f} s")
        report = judgement.report
        self.expect.that(judgement.verdict == verdict, f"{subject}: expected {verdict}, found {judgement}")
        self.expect.equal(f"{subject}, scope", report["testScope"]["scope"], "full")
        kinds = [run["kind"] for run in report["runs"]]
        self.expect.that("inventory" not in kinds, f"{subject}: a plain run needed an inventory")
        if verdict != "UNSAFE":
            counts = {outcome: report["tests"][outcome] for outcome in OUTCOMES}
            self.expect.equal(
                f"{subject}, counts", counts, {outcome: self.alone[outcome] for outcome in OUTCOMES}
            )
        return judgement

    def judge_bug(self, cache: Path) -> Judgement:
        project = self.workspace.project
        judgement = self.judge("bug", project.bug, cache, "UNSAFE")
        named = [
            test
            for finding in judgement.findings("test-regressed")
            for test in [finding.get("test"), *finding.get("tests", [])]
            if test
        ]
        self.expect.that(
            any(project.caught_by in test for test in named),
            f"{self.workspace}, bug: expected {project.caught_by} to be named, found {named}",
        )
        return judgement

    def judge_untested(self, cache: Path) -> Judgement:
        edit, subject = self.workspace.project.untested, f"{self.workspace}, untested"
        judgement = self.judge("untested", edit, cache, "UNPROVEN")
        expected = [(edit.file, line) for line in edit.changed_lines(self.workspace.source)]
        for name, places in (
            ("uncovered lines", judgement.report["coverage"]["uncovered"]),
            ("not-executed findings", judgement.findings("not-executed")),
        ):
            self.expect.equal(
                f"{subject}, {name}", [(place["file"], place["line"]) for place in places], expected
            )
        return judgement

    def row(self, repeats: int, scratch: Path) -> dict[str, str]:
        """Makes all the runs, and gives their line of the table."""
        refactor = self.workspace.project.refactor
        plain: list[Run] = []
        cold: list[Run] = []
        warm: list[Run] = []
        for number in range(repeats):
            cache = scratch / str(number)
            plain.append(self.workspace.run_suite())
            cold.append(self.judge("refactor, cold", refactor, cache, "SAFE").run)
            refactored = self.judge("refactor, warm", refactor, cache, "SAFE")
            warm.append(refactored.run)
        return {
            "Project": str(self.workspace),
            "Pass/fail/skip/xfail": "/".join(str(self.alone[outcome]) for outcome in OUTCOMES),
            "Refactor": refactored.verdict,
            "Bug": self.judge_bug(cache).verdict,
            "Untested": self.judge_untested(cache).verdict,
            "Plain suite": f"{median_wall(plain):.1f} s",
            "Cold wall": f"{wall_ratio(cold, plain):.2f}x",
            "Cold CPU": f"{cpu_ratio(cold, plain):.2f}x",
            "Warm wall": f"{wall_ratio(warm, plain):.2f}x",
            "Warm CPU": f"{cpu_ratio(warm, plain):.2f}x",
        }


def main(expect: Expectations) -> None:
    parser = harness.new_parser(__doc__)
    harness.add_project_options(parser, pythons=["3.11", "3.13"])
    harness.add_timing_options(parser)
    options = parser.parse_args()
    verdiff = Verdiff.find(options.verdiff)

    rows = []
    for workspace in harness.chosen_workspaces(options):
        # This run also writes the bytecode, so that the first timed round is like the others.
        progress(f"{workspace}: counting the plain suite's outcomes")
        trial = Trial(verdiff, workspace, Counter(workspace.outcomes().values()), expect)
        with tempfile.TemporaryDirectory() as scratch:
            rows.append(trial.row(options.repeats, Path(scratch)))
    harness.print_table(rows)
    harness.print_conditions(options.repeats)


if __name__ == "__main__":
    harness.run_script(main)
