#!/usr/bin/env python3
"""Checks verdiff's probes against coverage.py, line by line, on the real Python projects.

verdiff judges the refactor and writes the line coverage of all source. coverage.py then runs the suite on the
same code, outside verdiff. Each statement that both list must have run under both, or under neither.
`--measure coverage` must give the same lines as probes do.
"""

from __future__ import annotations

import tempfile
from pathlib import Path

import harness
from harness import Expectations
from processes import check
from verdiff import Verdiff
from workspaces import Workspace

Lines = dict[tuple[str, int], bool]


def read_lcov(path: Path) -> Lines:
    """For each file and line, whether it ran."""
    lines, file = {}, ""
    for entry in path.read_text().splitlines():
        kind, _, rest = entry.partition(":")
        if kind == "SF":
            file = rest
        elif kind == "DA":
            line, count = rest.split(",")[:2]
            lines[file, int(line)] = count != "0"
    return lines


def by_verdiff(verdiff: Verdiff, workspace: Workspace, measure: str, scratch: Path) -> Lines:
    file, diff = scratch / f"{measure}.lcov", workspace.project.refactor.diff(workspace.source)
    options = ("--measure", measure, "--write", f"lcov={file}")
    verdiff.verify(workspace.source, workspace.env, diff, scratch / measure, *options)
    return read_lcov(file)


def by_coverage(workspace: Workspace, scratch: Path) -> Lines:
    settings = scratch / "coveragerc"
    # Nothing is excluded, so that every statement is compared.
    settings.write_text(f"[run]\ndata_file = {scratch}/data\nsource = .\n[report]\nexclude_lines = (?!)\n")
    with workspace.edited(workspace.project.refactor) as edited:
        for arguments in (["run", "-m", "pytest"], ["lcov", "-o", f"{scratch}/own.lcov"]):
            check(["coverage", *arguments], edited.source, {**edited.env, "COVERAGE_RCFILE": str(settings)})
    return read_lcov(scratch / "own.lcov")


def differing(first: Lines, second: Lines) -> list[str]:
    shared = sorted(first.keys() & second.keys())
    return [
        f"{file}:{line} {first[file, line]}"
        for file, line in shared
        if first[file, line] != second[file, line]
    ]


def main(expect: Expectations) -> None:
    parser = harness.new_parser(__doc__)
    parser.add_argument("--verdiff", metavar="PATH", help="the binary (default: build this checkout)")
    harness.add_project_options(parser, ["3.13"])
    options = parser.parse_args()
    verdiff = Verdiff.find(options.verdiff)
    rows = []
    for workspace in harness.chosen_workspaces(options):
        with tempfile.TemporaryDirectory() as name:
            probed, traced = (
                by_verdiff(verdiff, workspace, mode, Path(name)) for mode in ("probes", "coverage")
            )
            theirs = by_coverage(workspace, Path(name))
        expect.equal(f"{workspace}, probes against coverage.py", differing(probed, theirs), [])
        expect.equal(f"{workspace}, probes against --measure coverage", differing(probed, traced), [])
        rows.append(
            {
                "Project": str(workspace),
                "Lines with a probe": str(len(probed)),
                "That coverage.py lists too": str(len(probed.keys() & theirs.keys())),
                "Differ": str(len(differing(probed, theirs))),
                "Differ under --measure coverage": str(len(differing(probed, traced))),
            }
        )
    harness.print_table(rows)


if __name__ == "__main__":
    harness.run_script(main)
