#!/usr/bin/env python3
"""Measures what SAFE is worth, on pinned releases and from one seed.

`bugs` plants small bugs and makes rewrites that keep behaviour, and gives the share that each gate lets
through. Each level includes those below it, so `compared` is asked first, and another only if that leaves it
open. Of the bugs that the plain suite catches, every tenth is judged too, and must not be SAFE.

`stripped` takes the assertions out of each suite, judges the same rewrites again, and gives the share of
SAFE verdicts that remain.

Each result is kept in `--out`, so an interrupted study resumes.
"""

from __future__ import annotations

import json
import random
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import alterations
from alterations import Alter, Alteration
from environments import CACHE, find_interpreter
from harness import Expectations, new_parser, positive, print_table, run_script
from processes import check, git, progress, run
from projects import DIFF_COVER, Release
from verdiff import Verdiff
from workspaces import install

LEVELS = ("statement", "branch", "compared", "asserted")
GATES = ("suite", "diff-cover", *LEVELS)
# A planted bug may loop for ever, or eat memory as it does.
LIMITED = ("prlimit", "--as=2000000000", "timeout", "--signal=KILL", "20")
TEST_COMMAND = "prlimit --as=2000000000 python -m pytest"
# Each with the folder of its package. Each suite takes about a second, so hundreds of runs are cheap.
RELEASES = {
    Release(
        "itsdangerous",
        "2.2.0",
        "e0050c0b7da1eea53ffaf149c0cfbb5c6e2e2b69c4bef22c81fa6eb73e5f6173",
        ("freezegun==1.5.5",),
    ): "src/itsdangerous",
    Release(
        "parse",
        "1.22.4",
        "706d458feed5a81b02768d3156e8070baf6cee7d150a3a3c0cd43101a875c3b5",
        ("pytest-cov==7.1.0",),
    ): "parse",
    Release(
        "schema",
        "0.7.8",
        "e86cc08edd6fe6e2522648f4e47e3a31920a76e82cce8937535422e310862ab5",
        ("mock==5.2.0",),
    ): "schema",
}
# For each gate, whether it let the change through. A gate that was not asked is absent.
Passes = dict[str, bool]


@dataclass(frozen=True)
class Subject:
    """A scratch copy of a release, which is imported ahead of the editable install."""

    name: str
    package: str
    folder: Path
    env: dict[str, str]
    verdiff: Verdiff
    out: Path

    def draw(self, kinds: list[Alter], count: int, seed: int) -> list[Alteration]:
        files = sorted(
            str(path.relative_to(self.folder)) for path in (self.folder / self.package).rglob("*.py")
        )
        makers = [
            make
            for file in files
            for make in alterations.places(file, (self.folder / file).read_text(), kinds)
        ]
        random.Random(seed).shuffle(makers)
        return list(islice(filter(None, (make() for make in makers)), count))

    @contextmanager
    def altered(self, alteration: Alteration) -> Iterator[str]:
        """Makes the alteration for a while, and gives its diff."""
        path = self.folder / alteration.file
        original = path.read_text()
        try:
            path.write_text(alteration.text)
            yield git(self.folder, "diff")
        finally:
            path.write_text(original)

    def succeeds(self, *command: str) -> bool:
        return run([*LIMITED, *command], self.folder, self.env).exit_code == 0

    def is_covered(self) -> bool:
        with tempfile.TemporaryDirectory() as scratch:
            data, xml = f"--data-file={scratch}/data", f"{scratch}/coverage.xml"
            tests = ("-m", "pytest", "-o", "addopts=", "-p", "no:cacheprovider")
            return (
                self.succeeds("coverage", "run", data, f"--source={self.package}", *tests)
                and self.succeeds("coverage", "xml", data, "-o", xml)
                and self.succeeds("diff-cover", xml, "--compare-branch=HEAD", "--fail-under=100")
            )

    def levels(self, diff: str) -> Passes:
        def codes(level: str) -> set[str]:
            options = ("--level", level, "--timeout", "20", "--test-cmd", TEST_COMMAND)
            return self.verdiff.verify(self.folder, self.env, diff, self.out / "cache", *options).codes()

        found = codes("compared")
        is_run = found <= {"behaviour-changed"} or ("test-regressed" not in found and not codes("branch"))
        return {
            "statement": is_run or ("test-regressed" not in found and not codes("statement")),
            "branch": is_run,
            "compared": not found,
            "asserted": not found and not codes("asserted"),
        }

    def judge(self, name: str, alteration: Alteration, *, always: bool, others: bool = True) -> Passes:
        """`always` asks verdiff even if the plain suite fails."""
        kept = self.out / f"{self.name}-{name}.json"
        if not kept.exists():
            with self.altered(alteration) as diff:
                passes = {"suite": self.succeeds("python", "-m", "pytest", "-x", "-p", "no:cacheprovider")}
                if others:
                    passes["diff-cover"] = passes["suite"] and self.is_covered()
            passes |= self.levels(diff) if passes["suite"] or always else {}
            progress(f"{self.name} {name} {alteration.kind} {alteration.file}:{alteration.line} {passes}")
            kept.write_text(json.dumps({"passes": passes, "diff": diff}))
        return dict(json.loads(kept.read_text())["passes"])

    def strip(self) -> None:
        for path in self.folder.rglob("test_*.py"):
            path.write_text(alterations.without_assertions(path.read_text()))
        # A doctest is all assertion, so it goes whole.
        for path in self.folder.glob("pyproject.toml"):
            path.write_text(re.sub(r" ?--doctest-[\w=.]+", "", path.read_text()))
        git(self.folder, "commit", "--quiet", "--all", "--message", "Strip the assertions")
        check(["python", "-m", "pytest", "-p", "no:cacheprovider"], self.folder, self.env)


def share(part: int, whole: int) -> str:
    return f"{part} ({part / whole:.1%})" if whole else "-"


def row(name: str, results: list[Passes], *, passed: bool) -> dict[str, str]:
    counts = {gate: sum(result.get(gate, False) == passed for result in results) for gate in GATES}
    return {
        "": name,
        "Changes": str(len(results)),
        **{gate: share(count, len(results)) for gate, count in counts.items()},
    }


def main(expect: Expectations) -> None:
    parser = new_parser(__doc__)
    parser.add_argument("--verdiff", metavar="PATH", help="the binary (default: build this checkout)")
    parser.add_argument("--out", type=Path, default=CACHE / "study", help="where results are kept")
    parser.add_argument("--python", default="3.13", help="a version or a path (default: 3.13)")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--bugs", type=positive, default=100, help="of each family in each project, at most")
    parser.add_argument("--rewrites", type=positive, default=20, help="in each project")
    options = parser.parse_args()
    verdiff, out = Verdiff.find(options.verdiff), options.out.resolve()
    out.mkdir(parents=True, exist_ok=True)
    families = {
        "like verdiff's mutants": alterations.BUGS_LIKE_MUTANTS,
        "of other kinds": alterations.OTHER_BUGS,
    }
    bugs: dict[str, list[Passes]] = {family: [] for family in families}
    rewrites: list[Passes] = []
    stripped: list[Passes] = []
    for release, package in RELEASES.items():
        source, env = install(release, find_interpreter(options.python), DIFF_COVER)
        with tempfile.TemporaryDirectory() as scratch:
            folder = shutil.copytree(
                source, Path(scratch, "source"), ignore=shutil.ignore_patterns("__pycache__")
            )
            env |= {"PYTHONPATH": str((folder / package).parent)}
            check(["python", "-m", "pytest"], folder, env)
            # An altered file can have its original's size and time, so only the tests keep their bytecode.
            shutil.rmtree(folder / package / "__pycache__")
            subject = Subject(
                release.name, package, folder, env | {"PYTHONDONTWRITEBYTECODE": "1"}, verdiff, out
            )
            for number, (family, kinds) in enumerate(families.items()):
                drawn = enumerate(subject.draw(kinds, options.bugs, options.seed))
                bugs[family] += [
                    subject.judge(f"bug-{number}-{index}", bug, always=index % 10 == 0)
                    for index, bug in drawn
                ]
            same = list(enumerate(subject.draw(alterations.REWRITES, options.rewrites, options.seed)))
            rewrites += [subject.judge(f"rewrite-{index}", rewrite, always=True) for index, rewrite in same]
            subject.strip()
            stripped += [
                subject.judge(f"stripped-{index}", rewrite, always=True, others=False)
                for index, rewrite in same
            ]

    every_bug = [bug for family in bugs.values() for bug in family]
    caught = [bug for bug in every_bug if not bug["suite"] and "statement" in bug]
    expect.equal("bugs that fail the suite and are SAFE", sum(bug["statement"] for bug in caught), 0)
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
    remaining = []
    for level in LEVELS:
        before = [after for intact, after in zip(rewrites, stripped, strict=True) if intact[level]]
        still = share(sum(after[level] for after in before), len(before))
        remaining.append(
            {"Level": level, "SAFE with assertions": str(len(before)), "Still SAFE without": still}
        )
    print_table(remaining)


if __name__ == "__main__":
    run_script(main)
