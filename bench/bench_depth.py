#!/usr/bin/env python3
"""Times `--affected` and the levels `compared` and `asserted` on real projects, against the plain suite.

`--affected` judges a change to one function, with a cache that was filled while judging a different change.
It must run some tests and say only `scope-narrowed`, and it must still catch the planted bug.

`--level compared` judges a ten-line change that keeps behaviour, which must be SAFE. What it adds is its time
less that of the default level, each with an empty cache.

`--level asserted` judges the same change, with an empty cache (cold) and then again
(warm). Surviving mutants are the only findings allowed. mutmut runs on the same function, cold and warm too.
It mutates the whole function where verdiff mutates the changed statements, so its mutants are counted.
"""

from __future__ import annotations

import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

import harness
from edits import Edit
from harness import Expectations, median_wall, wall_ratio
from mutmut_runs import run_mutmut
from processes import Run, progress
from verdiff import Judgement, Verdiff
from workspaces import Workspace


@dataclass(frozen=True)
class Bench:
    """verdiff on one project and one Python."""

    verdiff: Verdiff
    workspace: Workspace
    scratch: Path
    repeats: int
    expect: Expectations

    def judge(self, edit: Edit, cache: Path, *options: str) -> Judgement:
        source = self.workspace.source
        judgement = self.verdiff.verify(source, self.workspace.env, edit.diff(source), cache, *options)
        subject = f"{self.workspace}, {' '.join(options)}, {edit.function}"
        progress(f"{subject}: {judgement} in {judgement.run.wall:.1f} s")
        return judgement

    def affected(self) -> dict[str, str]:
        project, subject = self.workspace.project, f"{self.workspace}, --affected"
        filled = self.scratch / "map"
        mapping = self.judge(project.untested, filled, "--affected")
        plain: list[Run] = []
        warm: list[Run] = []
        for number in range(self.repeats):
            # A copy for each round, so that no round finds what the last one learned about this change.
            cache = shutil.copytree(filled, self.scratch / f"map-{number}")
            plain.append(self.workspace.run_suite())
            judgement = self.judge(project.refactor, cache, "--affected")
            warm.append(judgement.run)
            self.expect.equal(subject, str(judgement), "UNPROVEN scope-narrowed")
            self.expect.that(judgement.report["tests"]["passed"] > 0, f"{subject}: no test passed")
        self.expect.equal(f"{subject}, bug", self.judge(project.bug, filled, "--affected").verdict, "UNSAFE")
        return {
            "--affected": str(self.workspace),
            "Function": project.refactor.function,
            "Tests run": str(judgement.report["tests"]["passed"]),
            "Plain suite": f"{median_wall(plain):.1f} s",
            "Making the map": f"{mapping.run.wall:.1f} s",
            "With the map": against(warm, plain),
        }

    def compared(self) -> dict[str, str]:
        edit = self.workspace.project.ten_lines
        plain: list[Run] = []
        runs: dict[str, list[Run]] = {"branch": [], "compared": []}
        for number in range(self.repeats):
            plain.append(self.workspace.run_suite())
            for level in runs:
                judgement = self.judge(edit, self.scratch / f"{level}-{number}", "--level", level)
                runs[level].append(judgement.run)
                self.expect.equal(f"{self.workspace}, --level {level}", str(judgement), "SAFE")
        added = wall_ratio(runs["compared"], plain) - wall_ratio(runs["branch"], plain)
        seconds = [run["seconds"] for run in judgement.report["runs"] if run["kind"] == "compare"]
        return {
            "--level compared": str(self.workspace),
            "Function": edit.function,
            "Plain suite": f"{median_wall(plain):.1f} s",
            **{level: against(made, plain) for level, made in runs.items()},
            "Added": f"{added:.2f}x",
            "The last round's comparing runs": ", ".join(f"{each:.1f} s" for each in seconds),
        }

    def asserted(self, with_mutmut: bool) -> dict[str, str]:
        edit = self.workspace.project.ten_lines
        plain: list[Run] = []
        cold: list[Run] = []
        warm: list[Run] = []
        mutmut = []
        for number in range(self.repeats):
            plain.append(self.workspace.run_suite())
            for runs in (cold, warm):
                judgement = self.judge(edit, self.scratch / f"asserted-{number}", "--level", "asserted")
                runs.append(judgement.run)
                allowed = judgement.codes() <= {"mutant-survived"}
                self.expect.that(allowed, f"{self.workspace}, --level asserted: found {judgement}")
            if with_mutmut:
                progress(f"{self.workspace}: running mutmut")
                mutmut.append(run_mutmut(self.workspace, edit))
        row = {
            "--level asserted": str(self.workspace),
            "Function": edit.function,
            "Verdict": judgement.verdict,
            "Findings": str(len(judgement.report["findings"])),
            "Plain suite": f"{median_wall(plain):.1f} s",
            "Cold": against(cold, plain),
            "Warm": against(warm, plain),
        }
        if mutmut:
            row["mutmut cold"] = against([runs.cold for runs in mutmut], plain)
            row["mutmut warm"] = against([runs.warm for runs in mutmut], plain)
            row["mutmut killed"] = f"{mutmut[-1].fates['killed']} of {mutmut[-1].fates.total()}"
        return row


def against(runs: list[Run], plain: list[Run]) -> str:
    """A time, and its ratio to the plain suite's."""
    return f"{median_wall(runs):.1f} s ({wall_ratio(runs, plain):.2f}x)"


def main(expect: Expectations) -> None:
    parser = harness.new_parser(__doc__)
    harness.add_project_options(parser, pythons=["3.13"])
    harness.add_timing_options(parser)
    parser.add_argument("--only", choices=["affected", "compared", "asserted"], help="make one of the tables")
    parser.add_argument("--no-mutmut", action="store_true", help="leave out the comparison, which is slow")
    options = parser.parse_args()
    verdiff = Verdiff.find(options.verdiff)

    affected, compared, asserted = [], [], []
    for workspace in harness.chosen_workspaces(options):
        progress(f"{workspace}: running the suite once, to write its bytecode")
        workspace.run_suite()
        with tempfile.TemporaryDirectory() as scratch:
            bench = Bench(verdiff, workspace, Path(scratch), options.repeats, expect)
            if options.only in (None, "affected"):
                affected.append(bench.affected())
            if options.only in (None, "compared"):
                compared.append(bench.compared())
            if options.only in (None, "asserted"):
                asserted.append(bench.asserted(with_mutmut=not options.no_mutmut))
    harness.print_table(affected)
    harness.print_table(compared)
    harness.print_table(asserted)
    harness.print_conditions(options.repeats)


if __name__ == "__main__":
    harness.run_script(main)
