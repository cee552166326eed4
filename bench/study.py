#!/usr/bin/env python3
"""Measures what SAFE is worth, on pinned releases and from one seed.

It plants small bugs and makes rewrites that keep behaviour, and gives the share that each gate lets through.
Each level includes those below it, so `compared` is asked first, and another only if that leaves it open. Of
the bugs that the plain suite catches, every tenth is judged too, and must not be SAFE.

Then it takes the assertions out of each Python suite, judges the same rewrites again, and gives the share of
SAFE verdicts that remain.

Each verdict is kept in `--out` with its diff and findings, so an interrupted study resumes. Give each build a
folder of its own. What the plain suite and diff-cover said is kept apart, and serves every build.
"""

from __future__ import annotations

import hashlib
import json
import random
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import alterations
import real_js_projects
import study_subjects
from alterations import Alter, Alteration
from environments import CACHE
from harness import Expectations, new_parser, positive, print_table, run_script
from processes import git, progress
from study_subjects import PythonSubject, Subject
from verdiff import Verdiff

LEVELS = ("statement", "branch", "compared", "asserted")
GATES = ("suite", "diff-cover", *LEVELS)
FAMILIES = {"like verdiff's mutants": alterations.BUGS_LIKE_MUTANTS, "of other kinds": alterations.OTHER_BUGS}
TUNED_ON = ["itsdangerous", "parse", "schema"]
# For each gate, whether it let the change through, or None if it does not serve the project's language.
# A level is absent if the plain suite failed and verdiff was not asked.
Passes = dict[str, bool | None]


def kept(path: Path, make: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    """What the file holds, which is made if there is no such file."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(make()))
    return dict(json.loads(path.read_text()))


@dataclass(frozen=True)
class Study:
    subject: Subject
    verdiff: Verdiff
    out: Path
    seed: int

    def draw(self, kinds: list[Alter], count: int) -> list[Alteration]:
        makers = list(self.subject.places(kinds))
        random.Random(self.seed).shuffle(makers)
        return list(islice(filter(None, (make() for make in makers)), count))

    @contextmanager
    def altered(self, alteration: Alteration) -> Iterator[str]:
        """Makes the alteration for a while, and gives its diff."""
        path = self.subject.folder / alteration.file
        original = path.read_text()
        try:
            path.write_text(alteration.text)
            yield git(self.subject.folder, "diff")
        finally:
            path.write_text(original)

    def other_gates(self) -> Passes:
        passes = self.subject.passes_its_suite()
        if isinstance(self.subject, PythonSubject):
            return {"suite": passes, "diff-cover": passes and self.subject.is_covered()}
        return {"suite": passes, "diff-cover": None}

    def levels(self, diff: str) -> dict[str, Any]:
        subject, said = self.subject, {}

        def codes(level: str) -> set[str]:
            options = (
                "--level",
                level,
                "--timeout",
                str(subject.seconds),
                "--test-cmd",
                subject.test_command,
            )
            judgement = self.verdiff.verify(subject.folder, subject.env, diff, self.out / "cache", *options)
            said[level] = {"seconds": judgement.run.wall, "report": judgement.report}
            return judgement.codes()

        found = codes("compared")
        is_run = found <= {"behaviour-changed"} or ("test-regressed" not in found and not codes("branch"))
        passes = {
            "statement": is_run or ("test-regressed" not in found and not codes("statement")),
            "branch": is_run,
            "compared": not found,
            "asserted": not found and not codes("asserted"),
        }
        return {"passes": passes, "diff": diff, "said": said}

    def judge(self, name: str, alteration: Alteration, *, always: bool, is_stripped: bool = False) -> Passes:
        """`always` asks verdiff even if the plain suite fails."""
        name = f"{self.subject.name}-{self.seed}-{name}"
        with self.altered(alteration) as diff:
            digest = hashlib.sha256(diff.encode()).hexdigest()
            passes = {} if is_stripped else kept(CACHE / "study-gates" / f"{digest}.json", self.other_gates)
        if always or passes["suite"]:
            passes |= kept(self.out / f"{name}.json", lambda: self.levels(diff))["passes"]
        progress(f"{name} {alteration.kind} {alteration.file}:{alteration.line} {passes}")
        return passes


def share(part: int, whole: int) -> str:
    return f"{part} ({part / whole:.1%})" if whole else "-"


def row(name: str, results: list[Passes], *, passed: bool) -> dict[str, str]:
    def cell(gate: str) -> str:
        answers = [result.get(gate, False) for result in results]
        return "-" if None in answers else share(answers.count(passed), len(answers))

    return {"": name, "Changes": str(len(results)), **{gate: cell(gate) for gate in GATES}}


def print_stripped(pairs: list[tuple[Passes, Passes]]) -> None:
    """Each pair is a rewrite's result with the assertions, and without."""
    rows = []
    for level in LEVELS:
        after = [stripped[level] for intact, stripped in pairs if intact[level]]
        still = share(after.count(True), len(after))
        rows.append({"Level": level, "SAFE with assertions": str(len(after)), "Still SAFE without": still})
    print_table(rows if pairs else [])


def main(expect: Expectations) -> None:
    parser = new_parser(__doc__)
    parser.add_argument("--verdiff", metavar="PATH", help="the binary (default: build this checkout)")
    parser.add_argument("--out", type=Path, default=CACHE / "study", help="where verdicts are kept")
    parser.add_argument(
        "--projects", nargs="+", choices=study_subjects.NAMES, default=TUNED_ON, help="default: %(default)s"
    )
    parser.add_argument("--python", default="3.13", help="a version or a path (default: 3.13)")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--bugs", type=positive, default=100, help="of each family in each project, at most")
    parser.add_argument("--rewrites", type=positive, default=20, help="in each project")
    parser.add_argument("--no-stripping", action="store_true", help="leave out the suites without assertions")
    real_js_projects.add_mirror_option(parser)
    options = parser.parse_args()
    verdiff = Verdiff.find(options.verdiff)
    bugs: dict[str, list[Passes]] = {family: [] for family in FAMILIES}
    rewrites: list[Passes] = []
    stripped: list[tuple[Passes, Passes]] = []
    for name in options.projects:
        with tempfile.TemporaryDirectory() as scratch:
            subject = study_subjects.prepare(name, options.python, options.mirror, Path(scratch, "source"))
            study = Study(subject, verdiff, options.out.resolve(), options.seed)
            for number, (family, kinds) in enumerate(FAMILIES.items()):
                for index, bug in enumerate(study.draw(kinds, options.bugs)):
                    bugs[family].append(study.judge(f"bug-{number}-{index}", bug, always=index % 10 == 0))
            same = list(enumerate(study.draw(alterations.REWRITES, options.rewrites)))
            intact = [study.judge(f"rewrite-{index}", rewrite, always=True) for index, rewrite in same]
            rewrites += intact
            if isinstance(subject, PythonSubject) and not options.no_stripping:
                subject.strip()
                stripped += [
                    (intact[index], study.judge(f"stripped-{index}", rewrite, always=True, is_stripped=True))
                    for index, rewrite in same
                ]

    every_bug = [bug for family in bugs.values() for bug in family]
    caught = [bug["statement"] for bug in every_bug if not bug["suite"] and "statement" in bug]
    expect.equal("bugs that fail the suite and are SAFE", caught.count(True), 0)
    expect.equal("rewrites that fail the suite", sum(not rewrite["suite"] for rewrite in rewrites), 0)
    print(
        f"verdiff judged {len(caught)} of the bugs that the plain suite catches, and all that it does not.\n"
    )
    rows = [row(f"Bugs {family}, let through", results, passed=True) for family, results in bugs.items()]
    print_table(
        [
            *rows,
            row("All bugs, let through", every_bug, passed=True),
            row("Rewrites blocked", rewrites, passed=False),
        ]
    )
    print_stripped(stripped)


if __name__ == "__main__":
    run_script(main)
