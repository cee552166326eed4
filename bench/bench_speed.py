#!/usr/bin/env python3
"""Times verdiff beside the plain suite, on real Python and JavaScript projects, interleaved in one run.

Each cell is wall time, with CPU time in brackets, as a ratio to the plain suite of the same round.

  sysmon       coverage.py under `sysmon`, measuring only the changed file. It needs Python 3.12.
  SAFE         a tested refactor of one function, at the default level, with an empty cache
  --reuse      the same, after a run with `--reuse` on another change to the same base
  --fail-fast  a planted bug, with the cache that SAFE left

The last line is verdiff's own time on the bundled example: its wall time less that of its test runs.
"""

from __future__ import annotations

import os
import shutil
import statistics
import tempfile
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import harness
import real_js_projects
from environments import REPOSITORY, activated, find_interpreter, runner_environment
from harness import Expectations, cpu_ratio, median_wall, wall_ratio
from processes import Run, check, commit_all, progress
from projects import PROJECTS
from verdiff import Verdiff
from workspaces import prepare

COLUMNS = ("sysmon", "SAFE", "--reuse", "--fail-fast")


@dataclass(frozen=True)
class Subject:
    """A project that is ready to run, with its changes as diffs."""

    name: str
    source: Path
    env: Mapping[str, str]
    suite: list[str]
    # The suite under the peer, if the project's language has one.
    peer: list[str] | None
    refactor: str
    bug: str
    untested: str


def python_subject(name: str, python: str) -> Subject:
    project = PROJECTS[name]
    workspace = prepare(project, find_interpreter(python))
    options = [f"--rcfile={os.devnull}", f"--include={project.refactor.file}"]
    peer = ["env", "COVERAGE_CORE=sysmon", "coverage", "run", *options, "-m", "pytest"]
    diffs = (edit.diff(workspace.source) for edit in (project.refactor, project.bug, project.untested))
    return Subject(name, workspace.source, workspace.env, ["python", "-m", "pytest"], peer, *diffs)


def javascript_subject(name: str, mirror: str) -> Subject:
    project = real_js_projects.PROJECTS[name]
    source = real_js_projects.prepare(name, project, mirror)
    diffs = (edit.diff(source) for edit in (project.refactor, project.bug, project.untested))
    return Subject(name, source, {**os.environ, "NO_COLOR": "1"}, ["npm", "test"], None, *diffs)


def run_plain(subject: Subject) -> Run:
    plain = check(subject.suite, subject.source, subject.env)
    # A cached base is dropped when an ignored file changes, and jest writes its reports anew each time.
    shutil.rmtree(subject.source / "coverage", ignore_errors=True)
    return plain


def compare(verdiff: Verdiff, subject: Subject, repeats: int, expect: Expectations) -> dict[str, str]:
    source, env = subject.source, subject.env
    runs: dict[str, list[Run]] = defaultdict(list)
    # This fills the runner's own caches, as a developer's earlier runs have.
    run_plain(subject)
    with tempfile.TemporaryDirectory() as scratch:
        warm = Path(scratch, "warm")
        verdiff.verify(source, env, subject.untested, warm, "--reuse")
        for number in range(repeats):
            progress(f"Timing {subject.name}")
            cache = Path(scratch, str(number))
            runs["plain"].append(run_plain(subject))
            if subject.peer:
                runs["sysmon"].append(
                    check(subject.peer, source, {**env, "COVERAGE_FILE": f"{scratch}/data"})
                )
            judgements = {
                "SAFE": verdiff.verify(source, env, subject.refactor, cache),
                "--reuse": verdiff.verify(source, env, subject.refactor, warm, "--reuse"),
                "--fail-fast": verdiff.verify(source, env, subject.bug, cache, "--fail-fast"),
            }
            for column, judgement in judgements.items():
                wanted = "UNSAFE" if column == "--fail-fast" else "SAFE"
                expect.equal(f"{subject.name}, {column}", judgement.verdict, wanted)
                progress(f"  {column}: {judgement.profile()}")
                runs[column].append(judgement.run)
    plain = runs.pop("plain")
    ratios = {
        name: f"{wall_ratio(own, plain):.2f} ({cpu_ratio(own, plain):.2f})" for name, own in runs.items()
    }
    cells = {column: ratios.get(column, "-") for column in COLUMNS}
    return {"Project": subject.name, "Plain suite": f"{median_wall(plain):.1f} s", **cells}


def own_time(verdiff: Verdiff, python: str) -> float:
    env = activated(runner_environment(find_interpreter(python)))
    diff = (REPOSITORY / "examples/changes/refactor.diff").read_text(encoding="utf-8")
    times = []
    with tempfile.TemporaryDirectory() as scratch:
        shop = shutil.copytree(REPOSITORY / "examples/shop", Path(scratch, "shop"))
        commit_all(shop, "The example")
        for number in range(9):
            judgement = verdiff.verify(shop, env, diff, Path(scratch, f"cache-{number}"))
            times.append(judgement.run.wall - sum(run["seconds"] for run in judgement.report["runs"]))
    return float(statistics.median(times))


def main(expect: Expectations) -> None:
    parser = harness.new_parser(__doc__)
    names = [*PROJECTS, *real_js_projects.PROJECTS]
    parser.add_argument("--projects", nargs="+", choices=names, default=names, help="default: all")
    parser.add_argument("--python", default="3.13", help="a version or a path (default: 3.13)")
    real_js_projects.add_mirror_option(parser)
    harness.add_timing_options(parser)
    options = parser.parse_args()
    verdiff = Verdiff.find(options.verdiff)
    subjects = [
        python_subject(name, options.python) if name in PROJECTS else javascript_subject(name, options.mirror)
        for name in options.projects
    ]
    harness.print_table([compare(verdiff, subject, options.repeats, expect) for subject in subjects])
    print(f"verdiff's own time on the example: {1000 * own_time(verdiff, options.python):.0f} ms")
    harness.print_conditions(options.repeats)


if __name__ == "__main__":
    harness.run_script(main)
