#!/usr/bin/env python3
"""Replays the latest source-changing commits of real projects, and sums up the verdicts.

Each project is cloned at a pinned commit and installed in editable mode, and gets the settings that
`verdiff init` proposes there, but for the level, which is `branch`. Reports are kept in `--out`, so an
interrupted run resumes; give each build a folder of its own, and compare two of them with
`compare_replays.py`.

No program can tell whether a finding is needless. `replay_labels.toml` lists the findings that were labelled
so, and the last column counts the commits that have no other finding.
"""

from __future__ import annotations

import json
import tomllib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from environments import BENCH, CACHE, activated, find_interpreter, make_environment
from harness import Expectations, new_parser, positive, print_table, run_script
from processes import check, git, progress
from verdiff import Verdiff


@dataclass(frozen=True)
class History:
    """A repository on GitHub, and how its own developers would run its tests."""

    repository: str
    head: str
    source: str
    commits: int
    requirements: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    # One on which the oldest of the commits still passed its tests.
    python: str = "3.11"
    # Takes the pinned runner's place, where the project fails under that.
    runner: str | None = None
    # The project is counted apart from those that the rules were fitted to.
    is_held_out: bool = False

    @property
    def name(self) -> str:
        return self.repository.partition("/")[2]


HISTORIES = [
    History(
        "marshmallow-code/marshmallow",
        "341b927f219205704728c05cd61f04d7e9727523",
        "src",
        25,
        ("simplejson==4.3.0", "pytz", "tzdata"),
    ),
    History(
        "carltongibson/django-filter",
        "ec717ea11378a4dc003cbe2f77b5211d8815a0b6",
        "django_filters",
        20,
        ("django==5.2.*", "djangorestframework==3.16.*", "django-crispy-forms==2.3", "markdown", "pytz"),
    ),
    History(
        "pallets/markupsafe",
        "1251593f6b0e3b45f2cc8aba662622bc22d6a5e2",
        "src",
        20,
        ("setuptools>=77",),
        ("--setup", "python setup.py --quiet build_ext --inplace --force"),
    ),
    History(
        "omnilib/aioitertools",
        "47a2068abc2c7e34bff1a188cb5ce66fa24d9404",
        "aioitertools",
        20,
        options=("--test-cmd", "python -m aioitertools.tests"),
        python="3.10",
    ),
    History("tkem/cachetools", "28d4506f2a49d781ffbcecb095fa7aba5bb80aff", "src", 25),
    History("andialbrecht/sqlparse", "60cdc649726bf1bc4f1b336050560b336da715ec", "sqlparse", 25),
    History("pallets/click", "2c8cd3ac958a7eb316d67f2d316c27086c4c0369", "src", 15, runner="pytest==8.4.2"),
    History("hukkin/tomli", "920e20b1cf495b63f6d4a6aa3cd5e4ff25f5f5a7", "src", 20),
    History(
        "aio-libs/async-lru",
        "594feafad8ae203e8d86c23ec205b6785f61efdb",
        "async_lru",
        20,
        ("pytest-asyncio==1.4.0", "pytest-cov", "pytest-timeout"),
        runner="pytest==9.1.1",
    ),
    History(
        "python-humanize/humanize",
        "c3a124cdeb272d7f63bc0aa66f79c6fbafd2fc6d",
        "src",
        20,
        ("freezegun", "pytest-benchmark", "pytest-codspeed", "pytest-cov"),
    ),
    History(
        "jd/tenacity",
        "c650fb45204635f07910948d5fc59a8c551ffdda",
        "tenacity",
        20,
        ("tornado", "typeguard", "trio"),
    ),
    History(
        "jpadilla/pyjwt",
        "dcc27a9d3182a2349c30b160758785c6ce7a6508",
        "jwt",
        20,
        ("cryptography",),
        is_held_out=True,
    ),
    History(
        "theskumar/python-dotenv",
        "bca6644d9aedbe287b792b756b3ae3d650cd0d3a",
        "src",
        20,
        ("click", "ipython", "sh"),
        is_held_out=True,
    ),
]


def clone(repository: str, head: str, mirrors: Path | None) -> Path:
    folder = CACHE / "history" / repository.partition("/")[2] / "source"
    if not folder.exists():
        mirror = mirrors and mirrors / repository.replace("/", "+") / "repo"
        folder.parent.mkdir(parents=True, exist_ok=True)
        git(folder.parent, "clone", "--quiet", str(mirror or f"https://github.com/{repository}"), "source")
        git(folder, "checkout", "--quiet", "--detach", head)
    return folder


def source_commits(history: History, folder: Path) -> list[str]:
    code = [f":(glob){history.source}/**/*.{ending}" for ending in ("py", "c")]
    listing = git(folder, "log", "--first-parent", "--format=%H", history.head, "--", *code, ":!*/tests/*")
    return listing.split()[: history.commits]


def prepare(history: History, mirrors: Path | None, verdiff: Verdiff) -> tuple[Path, dict[str, str]]:
    """The project's clone, with the settings that `init` proposes, and the variables of its environment."""
    folder = clone(history.repository, history.head, mirrors)
    requirements = ["-e", str(folder), *history.requirements]
    env = activated(make_environment(find_interpreter(history.python), folder.with_name("env"), requirements))
    if history.runner:
        check(["python", "-m", "pip", "install", history.runner], folder, env)
    (folder / "verdiff.toml").unlink(missing_ok=True)
    check([verdiff.binary, "init", *history.options], folder, env)
    return folder, env


def replay(history: History, options: Any, verdiff: Verdiff, expect: Expectations) -> dict[str, Any]:
    """The report of each commit that got a verdict."""
    folder, env = prepare(history, options.mirrors, verdiff)
    out = options.out.resolve() / history.name
    reports = {}
    for commit in source_commits(history, folder)[: options.commits]:
        replayed = verdiff.replay(folder, env, commit, out, *history.options)
        progress(f"{history.name} {replayed.stdout.partition(chr(10))[0]}")
        expect.that(
            replayed.exit_code == 0, f"{history.name} {commit[:10]} got no verdict: {replayed.tail()}"
        )
        if replayed.exit_code == 0:
            reports[commit[:10]] = json.loads((out / f"{commit}.json").read_text(encoding="utf-8"))
    return reports


def finding_codes(report: dict[str, Any]) -> set[str]:
    return {finding["code"] for finding in report["findings"]}


def is_blocked_needlessly(report: dict[str, Any], needless: dict[str, str]) -> bool:
    return bool(report["findings"]) and finding_codes(report) <= needless.keys()


def row(name: str, reports: dict[str, Any], needless: dict[str, dict[str, str]]) -> dict[str, str]:
    verdicts = Counter(report["verdict"] for report in reports.values())
    blocked = [
        commit
        for commit, report in reports.items()
        if is_blocked_needlessly(report, needless.get(commit, {}))
    ]
    counts = {verdict: str(verdicts[verdict]) for verdict in ("SAFE", "UNPROVEN", "UNSAFE")}
    share = f"{len(blocked)} ({len(blocked) / max(len(reports), 1):.1%})"
    return {"Project": name, "Commits": str(len(reports)), **counts, "Needless alone": share}


def main(expect: Expectations) -> None:
    parser = new_parser(__doc__)
    parser.add_argument("--verdiff", metavar="PATH", help="the binary (default: build this checkout)")
    parser.add_argument(
        "--out", type=Path, default=CACHE / "history" / "reports", help="where reports are kept"
    )
    parser.add_argument("--mirrors", type=Path, help="a folder with local clones, as OWNER+NAME/repo")
    parser.add_argument("--projects", nargs="+", choices=[history.name for history in HISTORIES])
    parser.add_argument("--commits", type=positive, metavar="N", help="only each project's newest N commits")
    options = parser.parse_args()
    verdiff = Verdiff.find(options.verdiff)
    needless = tomllib.loads((BENCH / "replay_labels.toml").read_text(encoding="utf-8"))
    for is_held_out in (False, True):
        group = [history for history in HISTORIES if history.is_held_out == is_held_out]
        chosen = [history for history in group if history.name in (options.projects or [history.name])]
        replays = {history.name: replay(history, options, verdiff, expect) for history in chosen}
        together = {commit: report for reports in replays.values() for commit, report in reports.items()}
        if together:
            replays["held out" if is_held_out else "all"] = together
            print_table([row(name, reports, needless) for name, reports in replays.items()])
            found = Counter(code for report in together.values() for code in finding_codes(report))
            print_table([{"Finding": code, "Commits": str(count)} for code, count in found.most_common()])


if __name__ == "__main__":
    run_script(main)
