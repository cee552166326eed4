#!/usr/bin/env python3
"""Judges three changes to a real project of each JavaScript runner, and times verdiff against the suite.

A tested refactor must be SAFE, a planted bug UNSAFE, and a change that no test reaches UNPROVEN with its line
named. The suite must have the same counts under verdiff as it has alone.

Each project is a pinned commit with pinned test packages. Its `test` script is cut down to the runner, since
linters and type checkers would flatter the ratios. Each round runs the plain suite, then verdiff with an
empty cache (cold), then verdiff again with the cache that this left (warm).
"""

from __future__ import annotations

import argparse
import json
import os
import re
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

import harness
from edits import git_diff
from environments import CACHE
from harness import Expectations, cpu_ratio, median_wall, wall_ratio
from processes import Run, ScriptError, check, git, progress
from verdiff import Judgement, Verdiff


@dataclass(frozen=True)
class Replace:
    """Replaces text that occurs once in a file, within one line."""

    file: str
    old: str
    new: str

    def line(self, source: Path) -> int:
        text = (source / self.file).read_text(encoding="utf-8")
        if text.count(self.old) != 1:
            raise ScriptError(f"{self.old!r} occurs {text.count(self.old)} times in {self.file}")
        return text.partition(self.old)[0].count("\n") + 1

    def diff(self, source: Path) -> str:
        before = (source / self.file).read_text(encoding="utf-8").splitlines(keepends=True)
        after, at = before.copy(), self.line(source) - 1
        after[at] = after[at].replace(self.old, self.new)
        return git_diff(self.file, before, after)


@dataclass(frozen=True, kw_only=True)
class Project:
    """A repository on GitHub, and the changes to judge."""

    repository: str
    tag: str
    commit: str
    script: str
    packages: tuple[str, ...]
    # Finds the number of passing tests in what the runner prints.
    passed: str
    refactor: Replace
    bug: Replace
    untested: Replace


PROJECTS = {
    "ufo": Project(
        repository="unjs/ufo",
        tag="v1.6.3",
        commit="11308c0bb5cb4a4bc3bfcbdc5c03177b097423e6",
        script="vitest run",
        packages=("vitest@4.0.17", "vite@7.3.1"),
        passed=r"Tests +(\d+) passed",
        refactor=Replace("src/query.ts", 'parametersString[0] === "?"', 'parametersString.startsWith("?")'),
        bug=Replace("src/query.ts", "parametersString.slice(1)", "parametersString.slice(2)"),
        untested=Replace("src/punycode.ts", "new RangeError(", "new TypeError("),
    ),
    "commander": Project(
        repository="tj/commander.js",
        tag="v12.1.0",
        commit="970ecae402b253de691e6a9066fea22f38fe7431",
        script="jest",
        packages=(
            *("jest@29.7.0", "ts-jest@29.1.2", "typescript@5.4.5"),
            *("@types/jest@29.5.12", "@types/node@20.12.7"),
        ),
        passed=r"Tests: .*?(\d+) passed",
        refactor=Replace("lib/suggestSimilar.js", "similar.length > 1", "similar.length >= 2"),
        bug=Replace("lib/suggestSimilar.js", "minSimilarity = 0.4", "minSimilarity = 0.9"),
        untested=Replace("lib/command.js", "spawn(process.execPath, args", "spawn(process.argv[0], args"),
    ),
    "find-my-way": Project(
        repository="delvedor/find-my-way",
        tag="v9.3.0",
        commit="92f7770bbf23e6fed83592df67bdf109104ccfe6",
        script="node --test",
        packages=(
            *("fast-deep-equal@3.1.3", "fast-querystring@1.1.2", "safe-regex2@5.0.0"),
            *("proxyquire@2.1.3", "rfdc@1.4.1"),
        ),
        passed=r"[#\u2139] pass (\d+)",
        refactor=Replace("index.js", "path.slice(0, -1)", "path.substring(0, path.length - 1)"),
        bug=Replace("index.js", "path.slice(0, -1)", "path.slice(0, -2)"),
        untested=Replace("index.js", "ESCAPE_REGEXP is not safe", "ESCAPE_REGEXP is unsafe"),
    ),
}


def add_mirror_option(parser: argparse.ArgumentParser) -> None:
    """Adds `--mirror`, which `prepare` takes."""
    parser.add_argument(
        "--mirror",
        default="https://github.com/{owner}/{name}",
        metavar="TEMPLATE",
        help="the address or path to clone from (default: %(default)s)",
    )


def prepare(name: str, project: Project, mirror: str) -> Path:
    """Clones and installs a project, unless that is done."""
    folder = CACHE / f"{name}-{project.tag}"
    source, recipe = folder / "source", folder / "recipe.txt"
    wanted = repr((project.commit, project.script, project.packages))
    if recipe.exists() and recipe.read_text() == wanted:
        return source
    progress(f"{name}: cloning and installing")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    owner, repository = project.repository.split("/")
    origin = mirror.format(owner=owner, name=repository)
    check(["git", "clone", "--quiet", "--no-checkout", origin, source])
    git(source, "checkout", "--quiet", project.commit)

    # Installed apart from the project, whose manifest would bring in all of its tools.
    (folder / "package.json").write_text("{}")
    check(["npm", "install", "--silent", "--ignore-scripts", *project.packages], folder)
    (folder / "node_modules").rename(source / "node_modules")
    manifest = json.loads((source / "package.json").read_text())
    manifest["scripts"] = {"test": project.script}
    (source / "package.json").write_text(json.dumps(manifest, indent=2))
    who = ("-c", "user.name=verdiff", "-c", "user.email=verdiff@example.invalid")
    git(source, *who, "commit", "--quiet", "--all", "--message", "Run only the tests")
    recipe.write_text(wanted)
    return source


def row(name: str, source: Path, verdiff: Verdiff, repeats: int, expect: Expectations) -> dict[str, str]:
    """Makes all of a project's runs, and gives their line of the table."""
    project, env = PROJECTS[name], {**os.environ, "NO_COLOR": "1"}
    # This run also fills the runner's own cache, as a developer's earlier runs have.
    first = check(["npm", "test"], source, env)
    if not (found := re.search(project.passed, first.stdout + first.stderr)):
        raise ScriptError(f"{name}: no count of tests in:\n{first.tail()}")
    alone = int(found[1])

    def judge(what: str, edit: Replace, cache: Path, verdict: str) -> Judgement:
        judgement = verdiff.verify(source, env, edit.diff(source), cache, "--test-cmd", "npm test")
        progress(f"{name}, {what}: {judgement} in {judgement.run.wall:.1f} s")
        expect.equal(f"{name}, {what}", judgement.verdict, verdict)
        expect.equal(f"{name}, {what}, scope", judgement.report["testScope"]["scope"], "full")
        if verdict != "UNSAFE":
            counts = [judgement.report["tests"][outcome] for outcome in ("passed", "failed")]
            expect.equal(f"{name}, {what}, passed and failed", counts, [alone, 0])
        return judgement

    plain: list[Run] = []
    cold: list[Run] = []
    warm: list[Run] = []
    with tempfile.TemporaryDirectory() as scratch:
        for number in range(repeats):
            cache = Path(scratch, str(number))
            plain.append(check(["npm", "test"], source, env))
            cold.append(judge("refactor, cold", project.refactor, cache, "SAFE").run)
            refactored = judge("refactor, warm", project.refactor, cache, "SAFE")
            warm.append(refactored.run)
        bug = judge("bug", project.bug, cache, "UNSAFE")
        untested = judge("untested", project.untested, cache, "UNPROVEN")
    expect.equal(f"{name}, bug, findings", bug.codes(), {"test-regressed"})
    lines = [(place["file"], place["line"]) for place in untested.report["coverage"]["uncovered"]]
    expect.equal(f"{name}, uncovered", lines, [(project.untested.file, project.untested.line(source))])
    return {
        "Project": f"{name} {project.tag}",
        "Runner": project.script,
        "Passed": str(alone),
        "Refactor": refactored.verdict,
        "Bug": bug.verdict,
        "Untested": untested.verdict,
        "Plain suite": f"{median_wall(plain):.1f} s",
        "Cold wall": f"{wall_ratio(cold, plain):.2f}x",
        "Cold CPU": f"{cpu_ratio(cold, plain):.2f}x",
        "Warm wall": f"{wall_ratio(warm, plain):.2f}x",
        "Warm CPU": f"{cpu_ratio(warm, plain):.2f}x",
    }


def main(expect: Expectations) -> None:
    parser = harness.new_parser(__doc__)
    parser.add_argument(
        "--projects", nargs="+", choices=PROJECTS, default=list(PROJECTS), help="default: all"
    )
    add_mirror_option(parser)
    harness.add_timing_options(parser)
    options = parser.parse_args()
    verdiff = Verdiff.find(options.verdiff)
    rows = []
    for name in options.projects:
        source = prepare(name, PROJECTS[name], options.mirror)
        rows.append(row(name, source, verdiff, options.repeats, expect))
    harness.print_table(rows)
    harness.print_conditions(options.repeats)


if __name__ == "__main__":
    harness.run_script(main)
