#!/usr/bin/env python3
"""Judges consecutive real commits in order, with one cache, and times each beside the plain suite.

Each commit is checked out and judged against its parent at the default level, so its base is the candidate
that was judged just before. The first commit of a project only fills the cache. A commit whose own suite
fails is judged too, and left out of the medians. A JavaScript project keeps the manifest of
`real_js_projects.py`.
"""

from __future__ import annotations

import json
import os
import shutil
import statistics
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import harness
import real_js_projects
import replay_history
from harness import Expectations, cpu_ratio, median_wall, positive, wall_ratio
from processes import Run, git, progress, run
from verdiff import Judgement, Verdiff

HISTORIES = {history.name: history for history in replay_history.HISTORIES}
AUTHOR = ("-c", "user.name=verdiff", "-c", "user.email=verdiff@example.invalid")


@dataclass(frozen=True)
class Sample:
    plain: Run
    judgement: Judgement


def first_parents(folder: Path, head: str, count: int) -> list[str]:
    return git(folder, "rev-list", "--first-parent", "--reverse", f"--max-count={count}", head).split()


def checkouts(folder: Path, head: str, count: int) -> Iterator[str]:
    try:
        for commit in first_parents(folder, head, count):
            git(folder, "checkout", "--quiet", "--detach", commit)
            yield commit
    finally:
        git(folder, "checkout", "--quiet", "--detach", head)


def checkouts_with_one_manifest(folder: Path, head: str, count: int) -> Iterator[str]:
    manifest = (folder / "package.json").read_text()
    for number, commit in enumerate(first_parents(folder, head, count + 1)):
        git(folder, "read-tree", "-u", "--reset", commit)
        (folder / "package.json").write_text(manifest)
        is_changed = bool(git(folder, "diff", "--name-only", "HEAD"))
        git(folder, *AUTHOR, "commit", "--quiet", "--all", "--allow-empty", "--message", commit)
        if number > 0 and is_changed:
            yield commit


def measure(
    verdiff: Verdiff, folder: Path, env: Mapping[str, str], suite: list[str], commits: Iterator[str]
) -> list[Sample]:
    samples = []
    with tempfile.TemporaryDirectory() as cache:
        for commit in commits:
            plain = run(suite, folder, env)
            judged = run(
                [verdiff.binary, "verify", "--json", "--base", "HEAD~", "--cache-dir", cache], folder, env
            )
            if judged.exit_code == 2:
                progress(f"{commit:.8} got no verdict: {judged.tail()}")
                continue
            judgement = Judgement(judged, json.loads(judged.stdout))
            progress(f"{commit:.8} CPU {judged.cpu / plain.cpu:.2f} {judgement} {judgement.profile()}")
            samples.append(Sample(plain, judgement))
    return [sample for sample in samples[1:] if sample.plain.exit_code == 0]


def row(name: str, samples: list[Sample]) -> dict[str, str]:
    plain, judged = [sample.plain for sample in samples], [sample.judgement.run for sample in samples]
    made = (sum(not run["cached"] for run in sample.judgement.report["runs"]) for sample in samples)
    return {
        "Commits of": name,
        "Commits": str(len(samples)),
        "Plain suite": f"{median_wall(plain):.1f} s",
        "Runs": f"{statistics.median(made):g}",
        "Wall": f"{wall_ratio(judged, plain):.2f}",
        "CPU": f"{cpu_ratio(judged, plain):.2f}",
    }


def main(expect: Expectations) -> None:
    parser = harness.new_parser(__doc__)
    parser.add_argument("--verdiff", metavar="PATH", help="the binary (default: build this checkout)")
    parser.add_argument("--mirrors", type=Path, help="a folder with local clones, as OWNER+NAME/repo")
    names = [*HISTORIES, *real_js_projects.PROJECTS]
    parser.add_argument(
        "--projects", nargs="+", choices=names, default=["click", "sqlparse", "cachetools", "ufo"]
    )
    parser.add_argument(
        "--commits", type=positive, default=10, metavar="N", help="of each project (default: 10)"
    )
    real_js_projects.add_mirror_option(parser)
    options = parser.parse_args()
    verdiff = Verdiff.find(options.verdiff)
    samples = {}
    for name in options.projects:
        if history := HISTORIES.get(name):
            folder, env = replay_history.prepare(history, options.mirrors, verdiff)
            (folder / "verdiff.toml").unlink()
            commits = checkouts(folder, history.head, options.commits + 1)
            samples[name] = measure(verdiff, folder, env, ["python", "-m", "pytest"], commits)
        else:
            project = real_js_projects.PROJECTS[name]
            source = real_js_projects.prepare(name, project, options.mirror)
            with tempfile.TemporaryDirectory() as scratch:
                folder = shutil.copytree(source, Path(scratch, name), symlinks=True)
                commits = checkouts_with_one_manifest(folder, project.commit, options.commits + 1)
                samples[name] = measure(verdiff, folder, os.environ, ["npm", "test"], commits)
        expect.that(bool(samples[name]), f"{name} has no commit with a green suite and a verdict")
    samples["all"] = [sample for own in samples.values() for sample in own]
    harness.print_table([row(name, own) for name, own in samples.items() if own])


if __name__ == "__main__":
    harness.run_script(main)
