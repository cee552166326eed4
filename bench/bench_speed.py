#!/usr/bin/env python3
"""Times verdiff beside the plain suite and beside coverage.py with diff-cover, interleaved in one run.

SAFE is a tested refactor at the default level with an empty cache; before Python 3.12 it has
`--measure probes`. UNSAFE is a planted bug with `--fail-fast` and the base cached. The last line is verdiff's
own time on the bundled example: its wall time less that of its longest test run.
"""

from __future__ import annotations

import shutil
import statistics
import tempfile
from pathlib import Path

import harness
from environments import REPOSITORY, activated, find_interpreter, runner_environment
from harness import Expectations, cpu_ratio, median_wall, wall_ratio
from processes import Run, check, commit_all, progress
from projects import DIFF_COVER, PROJECTS
from verdiff import Verdiff
from workspaces import Workspace, prepare

DIFF_COVER_SCRIPT = """
coverage run --data-file="$1/data" -m pytest && coverage xml --data-file="$1/data" -o "$1/coverage.xml" &&
diff-cover "$1/coverage.xml" --diff-file "$1/change.diff"
"""


def compare(verdiff: Verdiff, workspace: Workspace, repeats: int, expect: Expectations) -> dict[str, str]:
    project, source, env = workspace.project, workspace.source, workspace.env
    refactor, bug = project.refactor.diff(source), project.bug.diff(source)
    is_old = tuple(map(int, workspace.interpreter.version.split("."))) < (3, 12)
    measure = ("--measure", "probes") if is_old else ()
    runs: dict[str, list[Run]] = {"plain": [], "diff-cover": [], "SAFE": [], "UNSAFE": []}
    if not any(source.rglob(f"*.cpython-{workspace.interpreter.version.replace('.', '')}*.pyc")):
        workspace.run_suite()
    for _ in range(repeats):
        with tempfile.TemporaryDirectory() as scratch:
            progress(f"Timing {workspace}")
            cache = Path(scratch, "cache")
            Path(scratch, "change.diff").write_text(refactor, encoding="utf-8")
            runs["plain"].append(workspace.run_suite())
            runs["diff-cover"].append(check(["sh", "-c", DIFF_COVER_SCRIPT, "sh", scratch], source, env))
            safe = verdiff.verify(source, env, refactor, cache, *measure)
            expect.equal(f"{workspace}, refactor", safe.verdict, "SAFE")
            runs["SAFE"].append(safe.run)
            # The base's evidence is kept for each set of probed files, so it is warm only for the same file.
            if project.bug.file != project.refactor.file:
                verdiff.verify(source, env, bug, cache, *measure)
            unsafe = verdiff.verify(source, env, bug, cache, "--fail-fast", *measure)
            expect.equal(f"{workspace}, bug", unsafe.verdict, "UNSAFE")
            runs["UNSAFE"].append(unsafe.run)
    plain = runs.pop("plain")
    ratios = {
        name: f"{wall_ratio(timed, plain):.2f} ({cpu_ratio(timed, plain):.2f})"
        for name, timed in runs.items()
    }
    return {"Wall (CPU)": str(workspace), "Plain suite": f"{median_wall(plain):.1f} s", **ratios}


def own_time(verdiff: Verdiff, python: str) -> float:
    env = activated(runner_environment(find_interpreter(python)))
    diff = (REPOSITORY / "examples/changes/refactor.diff").read_text(encoding="utf-8")
    times = []
    with tempfile.TemporaryDirectory() as scratch:
        shop = shutil.copytree(REPOSITORY / "examples/shop", Path(scratch, "shop"))
        commit_all(shop, "The example")
        for number in range(9):
            judgement = verdiff.verify(shop, env, diff, Path(scratch, f"cache-{number}"))
            times.append(judgement.run.wall - max(run["seconds"] for run in judgement.report["runs"]))
    return float(statistics.median(times))


def main(expect: Expectations) -> None:
    parser = harness.new_parser(__doc__)
    harness.add_project_options(parser, ["3.11", "3.13"])
    harness.add_timing_options(parser)
    options = parser.parse_args()
    verdiff = Verdiff.find(options.verdiff)
    interpreters = [find_interpreter(python) for python in options.pythons]
    workspaces = [
        prepare(PROJECTS[name], interpreter, DIFF_COVER)
        for name in options.projects
        for interpreter in interpreters
    ]
    harness.print_table([compare(verdiff, workspace, options.repeats, expect) for workspace in workspaces])
    print(f"verdiff's own time on the example: {1000 * own_time(verdiff, options.pythons[-1]):.0f} ms")
    harness.print_conditions(options.repeats)


if __name__ == "__main__":
    harness.run_script(main)
