#!/usr/bin/env python3
"""Confirms what projects.py claims of each change, with plain pytest and coverage.py and without verdiff."""

from __future__ import annotations

import json

from harness import Expectations, add_project_options, chosen_workspaces, new_parser, run_script
from processes import check, progress
from workspaces import Workspace

COVERAGE_SETTINGS = """\
[run]
branch = True
include = {files}

[report]
exclude_lines =
partial_branches =
"""


def check_harmless_changes(workspace: Workspace, expect: Expectations) -> None:
    """They are in different functions and keep the line numbers, so one measured run serves all three."""
    project = workspace.project
    edits = (project.refactor, project.untested, project.ten_lines)
    refactor, untested, ten_lines = (set(edit.changed_lines(workspace.source)) for edit in edits)
    with workspace.edited(*edits) as copy:
        # Neither the project's settings nor its pragmas may exclude a line.
        settings = copy.source.with_name("coveragerc")
        settings.write_text(COVERAGE_SETTINGS.format(files=",".join(edit.file for edit in edits)))
        outcomes = copy.outcomes(["python", "-m", "coverage", "run", f"--rcfile={settings}"])
        report = check(["coverage", "json", f"--rcfile={settings}", "-o", "-"], copy.source, copy.env)
    files = json.loads(report.stdout)["files"]

    failed = [test for test, outcome in outcomes.items() if outcome == "failed"]
    expect.equal(f"{workspace}: failing tests", failed, [])
    expect.equal(f"{workspace}: lines in the ten-line change", len(ten_lines), 10)
    missed = set(files[project.untested.file]["missing_lines"])
    expect.that(len(untested) == 1 and untested <= missed, f"{workspace}: the untested line ran")
    for edit, lines in ((project.refactor, refactor), (project.ten_lines, ten_lines)):
        measured = files[edit.file]["functions"][edit.function]
        gaps = {*measured["missing_lines"], *(start for start, _ in measured["missing_branches"])}
        expect.that(bool(lines & set(measured["executed_lines"])), f"{workspace}: {edit.function} never ran")
        expect.equal(f"{workspace}: changed lines of {edit.function} not fully run", lines & gaps, set())


def check_bug(workspace: Workspace, expect: Expectations) -> None:
    project = workspace.project
    with workspace.edited(project.bug) as copy:
        failed = [test for test, outcome in copy.outcomes().items() if outcome == "failed"]
    caught = any(project.caught_by in test for test in failed)
    expect.that(caught, f"{workspace}: the bug should fail {project.caught_by}, but failed {failed}")


def main(expect: Expectations) -> None:
    parser = new_parser(__doc__)
    add_project_options(parser, pythons=["3.11", "3.13"])
    for workspace in chosen_workspaces(parser.parse_args()):
        progress(f"Checking {workspace}")
        check_harmless_changes(workspace, expect)
        check_bug(workspace, expect)


if __name__ == "__main__":
    run_script(main)
