#!/usr/bin/env python3
"""Judges three changes to each of three real crates, and times verdiff against an incremental `cargo test`.

A tested refactor must be SAFE, a planted bug UNSAFE, and a change that no test reaches UNPROVEN with its line
named. The suite must have the same counts under verdiff as it has alone.

Both cargo and verdiff have built the dependencies before anything is timed. Each round gives both the
refactor with a comment of its own, so that neither has built that text before. In a cold round verdiff has no
evidence of the base, and in a warm one it has. With `--mutants`, level `asserted` is timed against
`cargo mutants --in-diff`, which must be installed.
"""

from __future__ import annotations

import os
import re
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import harness
from harness import Expectations, cpu_ratio, median_wall, wall_ratio
from processes import Run, ScriptError, check, git, progress, run
from real_js_projects import Replace, add_mirror_option
from rust_projects import CRATES, SUITE, check_out
from verdiff import Judgement, Verdiff

# cargo-mutants exits with these when all mutants were caught, some were missed, or some timed out.
MUTANTS_WERE_TRIED = (0, 2, 3)


def never_built(edit: Replace) -> Replace:
    return Replace(edit.file, edit.old, f"{edit.new} /* {time.time_ns()} */")


@contextmanager
def applied(diff: str, source: Path) -> Iterator[Path]:
    """Changes the clone for a while, and gives the file that holds the diff."""
    with tempfile.NamedTemporaryFile("w", suffix=".diff") as file:
        print(diff, end="", file=file, flush=True)
        git(source, "apply", file.name)
        try:
            yield Path(file.name)
        finally:
            git(source, "checkout", "--quiet", "--", ".")


class Trial:
    """One crate, with the cache that verdiff keeps for it."""

    def __init__(self, name: str, source: Path, verdiff: Verdiff, cache: Path, expect: Expectations) -> None:
        self.name, self.source, self.verdiff, self.cache, self.expect = name, source, verdiff, cache, expect
        counts = re.findall(r"test result: ok\. (\d+) passed", check(SUITE, source).stdout)
        self.passed_alone = sum(map(int, counts))

    def judge(self, what: str, edit: Replace, verdict: str | None, *options: str) -> Judgement:
        judgement = self.verdiff.verify(self.source, os.environ, edit.diff(self.source), self.cache, *options)
        subject = f"{self.name}, {what}"
        progress(f"{subject}: {judgement} in {judgement.profile()}")
        if verdict is not None:
            self.expect.equal(subject, judgement.verdict, verdict)
        if verdict != "UNSAFE":
            counts = [judgement.report["tests"][outcome] for outcome in ("passed", "failed")]
            self.expect.equal(f"{subject}, passed and failed", counts, [self.passed_alone, 0])
        return judgement

    def forget_the_base(self) -> None:
        for evidence in self.cache.glob("*.json"):
            evidence.unlink()

    def verdicts(self) -> dict[str, str]:
        crate = CRATES[self.name]
        refactor = self.judge("refactor", crate.refactor, "SAFE")
        bug = self.judge("bug", crate.bug, "UNSAFE")
        untested = self.judge("untested", crate.untested, "UNPROVEN")
        self.expect.equal(f"{self.name}, bug, findings", bug.codes(), {"test-regressed"})
        lines = [(place["file"], place["line"]) for place in untested.report["coverage"]["uncovered"]]
        wanted = [(crate.untested.file, crate.untested.line(self.source))]
        self.expect.equal(f"{self.name}, uncovered", lines, wanted)
        return {"Refactor": refactor.verdict, "Bug": bug.verdict, "Untested": untested.verdict}

    def times(self, repeats: int) -> dict[str, str]:
        refactor = CRATES[self.name].refactor
        plain: list[Run] = []
        cold: list[Run] = []
        warm: list[Run] = []
        for _ in range(repeats):
            with applied(never_built(refactor).diff(self.source), self.source):
                plain.append(check(SUITE, self.source))
            self.forget_the_base()
            cold.append(self.judge("cold", never_built(refactor), "SAFE").run)
            warm.append(self.judge("warm", never_built(refactor), "SAFE").run)
        return {
            "cargo test": f"{median_wall(plain):.1f} s",
            "Cold": f"{wall_ratio(cold, plain):.2f} ({cpu_ratio(cold, plain):.2f})",
            "Warm": f"{wall_ratio(warm, plain):.2f} ({cpu_ratio(warm, plain):.2f})",
        }

    def mutation_times(self) -> dict[str, str]:
        """cargo-mutants works in place, so that it too has the dependencies built."""
        edit = never_built(CRATES[self.name].refactor)
        asserted = self.judge("asserted", edit, None, "--level", "asserted")
        with applied(edit.diff(self.source), self.source) as diff, tempfile.TemporaryDirectory() as out:
            peer = run(["cargo", "mutants", "--in-place", "--in-diff", diff, "--output", out], self.source)
        if peer.exit_code not in MUTANTS_WERE_TRIED:
            raise ScriptError(f"cargo mutants failed:\n{peer.tail()}")
        progress(f"{self.name}, cargo mutants: {peer.stdout.splitlines()[-1]}")
        return {"asserted": f"{asserted.run.wall:.1f} s", "cargo mutants": f"{peer.wall:.1f} s"}


def main(expect: Expectations) -> None:
    parser = harness.new_parser(__doc__)
    parser.add_argument("--projects", nargs="+", choices=CRATES, default=list(CRATES), help="default: all")
    parser.add_argument("--mutants", action="store_true", help="also time level asserted and cargo-mutants")
    add_mirror_option(parser)
    harness.add_timing_options(parser)
    options = parser.parse_args()
    verdiff = Verdiff.find(options.verdiff)
    rows = []
    for name in options.projects:
        source = check_out(name, options.mirror)
        trial = Trial(name, source, verdiff, source.with_name("cache"), expect)
        row = (
            {"Crate": name, "Passed": str(trial.passed_alone)}
            | trial.verdicts()
            | trial.times(options.repeats)
        )
        rows.append(row | (trial.mutation_times() if options.mutants else {}))
    harness.print_table(rows)
    harness.print_conditions(options.repeats)


if __name__ == "__main__":
    harness.run_script(main)
