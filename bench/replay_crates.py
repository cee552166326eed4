#!/usr/bin/env python3
"""Judges the latest commits that touch the source of each real crate, oldest first.

An UNSAFE is wrong if plain `cargo test` passes on the commit. A commit is blocked needlessly if
`replay_labels.toml` calls every kind of finding in it needless. A commit with a report is not judged again.
"""

from __future__ import annotations

import json
import os
import tomllib
from collections import Counter
from pathlib import Path

import harness
from environments import BENCH, CACHE
from harness import Expectations
from processes import ScriptError, git, progress, run
from real_js_projects import add_mirror_option
from rust_projects import CRATES, SUITE, check_out
from verdiff import Verdiff

NEEDLESS = tomllib.loads((BENCH / "replay_labels.toml").read_text(encoding="utf-8"))


def replay(name: str, commit: str, verdiff: Verdiff, mirror: str, out: Path, expect: Expectations) -> str:
    """The commit's column in the table."""
    saved = out / f"{name}-{commit[:10]}.json"
    if not saved.exists():
        try:
            source = check_out(name, mirror, commit)
        except ScriptError as error:
            progress(f"{name} {commit[:10]}: {error}")
            return "Cannot be built"
        diff = git(source, "diff", "--binary", f"{commit}~1", commit)
        check_out(name, mirror, f"{commit}~1")
        judgement = verdiff.verify(source, os.environ, diff, source.with_name("cache"))
        progress(f"{name} {commit[:10]}: {judgement} in {judgement.profile()}")
        saved.write_text(json.dumps(judgement.report), encoding="utf-8")
    report = json.loads(saved.read_text(encoding="utf-8"))
    if report["verdict"] == "UNSAFE":
        alone = run(SUITE, check_out(name, mirror, commit))
        expect.that(alone.exit_code != 0, f"{name} {commit[:10]} is UNSAFE, and its tests pass")
    codes = {finding["code"] for finding in report["findings"]}
    is_needless = codes and codes <= NEEDLESS.get(commit[:10], {}).keys()
    return "Needless only" if is_needless else str(report["verdict"])


def main(expect: Expectations) -> None:
    parser = harness.new_parser(__doc__)
    parser.add_argument("--projects", nargs="+", choices=CRATES, default=list(CRATES), help="default: all")
    parser.add_argument("--commits", type=harness.positive, default=15, metavar="N", help="default: 15")
    parser.add_argument(
        "--out", type=Path, default=CACHE / "crate-reports", help="the folder for the reports"
    )
    parser.add_argument("--verdiff", metavar="PATH", help="the binary (default: build this checkout)")
    add_mirror_option(parser)
    options = parser.parse_args()
    verdiff = Verdiff.find(options.verdiff)
    options.out.mkdir(parents=True, exist_ok=True)
    rows = []
    for name in options.projects:
        latest = ("log", "--no-merges", f"-{options.commits}", "--reverse", "--format=%H", "--", "src/*.rs")
        commits = git(check_out(name, options.mirror), *latest).split()
        counts = Counter(
            replay(name, commit, verdiff, options.mirror, options.out, expect) for commit in commits
        )
        columns = ("SAFE", "UNPROVEN", "Needless only", "UNSAFE", "Cannot be built")
        rows.append({"Crate": name} | {column: str(counts[column]) for column in columns})
    harness.print_table(rows)


if __name__ == "__main__":
    harness.run_script(main)
