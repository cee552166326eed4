#!/usr/bin/env python3
"""Replays consecutive commits of real applications, whatever they touch, and sums up what each needs.

Each application is cloned at a pinned commit, and gets the settings that `verdiff init` proposes there,
unedited. Every commit has its own dependencies, by `--install`. Reports are kept in `--out`, so an
interrupted run resumes.

A commit that is UNPROVEN counts under the first thing that it needs: another run, a test, or only a
reviewer. `replay_labels.toml` lists the findings that were labelled needless.
"""

from __future__ import annotations

import json
import os
import tomllib
from collections import Counter
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

from environments import BENCH, CACHE, activated, find_interpreter, make_environment
from harness import Expectations, new_parser, print_table, run_script
from processes import check, git, progress
from replay_history import clone, is_blocked_needlessly
from verdiff import Verdiff

COLUMNS = {
    "SAFE": "SAFE",
    "review": "Only a reviewer",
    "code": "A test",
    "rerun": "Another run",
    "UNSAFE": "UNSAFE",
}


@dataclass(frozen=True)
class Application:
    """A repository on GitHub, and what its own README or CI says to run."""

    repository: str
    head: str
    install: str
    # For `init`, which writes them into verdiff.toml.
    settings: tuple[str, ...] = ()
    python: str = "3.11"
    # For a project in JavaScript, its package manager. It runs under the Node.js that is on PATH.
    manager: str | None = None
    commits: int = 20
    # Where the application lies in its repository.
    folder: str = "."
    # If there are any, only the commits that change one of these count.
    paths: tuple[str, ...] = ()
    is_held_out: bool = False

    @property
    def options(self) -> tuple[str, ...]:
        """What only the command line may say."""
        return ("--install", self.install)

    @property
    def name(self) -> str:
        return self.repository.partition("/")[2]


APPLICATIONS = [
    Application(
        "mdn/django-locallibrary-tutorial",
        "46ccd7676ab98c0ff1db6a8d9da10763a3422199",
        "uv pip install -r requirements.txt",
        ("--setup", "python manage.py collectstatic --no-input"),
    ),
    Application(
        "fastapi/full-stack-fastapi-template",
        "68adb40d37425f6f8668ec7e5a054500d045e43e",
        "uv sync --frozen",
        ("--setup", "alembic upgrade head", "--test-cmd", "FASTAPI_ENV=development python -m pytest"),
        python="3.14",
        folder="backend",
        paths=(".", "../uv.lock"),
    ),
    Application(
        "mozilla-releng/fxci-config",
        "a1b78fc61d8ce92b0618c7f6f96cf504031c3f64",
        "uv sync --frozen --all-packages",
    ),
    Application(
        "pypa/twine",
        "f536ac5d0c77a24a997854328e64644f576b4992",
        "uv pip install --editable . pretend pytest pytest-socket coverage",
        ("--test-cmd", "tox"),
    ),
    Application(
        "healthchecks/healthchecks",
        "29b5ec251059034b79e0120e2ff0c3e35d7bd9f8",
        # The driver for MySQL has to be compiled, and the tests use SQLite.
        "grep -v mysqlclient requirements-dev.txt | uv pip install -r requirements.txt -r -",
        python="3.13",
        is_held_out=True,
    ),
    Application(
        "rtzll/django-todolist",
        "950a8ab8885396e78eefb6c63093097876919bc3",
        "if [ -f uv.lock ]; then uv sync --frozen; else uv pip install -r requirements.txt; fi",
        python="3.12",
        is_held_out=True,
    ),
    Application(
        "TN1ck/super-sudoku",
        "165dcdba85f01624faf2acfd1524fdd8ac8bef63",
        "npm ci",
        manager="npm@11",
        commits=15,
    ),
    Application(
        "mutoe/vue3-realworld-example-app",
        "09f3818787b134798bf68232db251466536ea886",
        "CYPRESS_INSTALL_BINARY=0 pnpm install --frozen-lockfile",
        manager="pnpm@8",
        commits=15,
    ),
    Application(
        "pacocoursey/next-themes",
        "a7eeabc39cfb37d74ea3d82eac674d0e1851b1cb",
        "pnpm install --frozen-lockfile",
        manager="pnpm@9",
        commits=15,
    ),
    Application(
        "expressjs/express",
        "a3714473feb3d2908add734d340e7755fd85e0a3",
        "npm install",
        manager="npm@11",
        commits=15,
    ),
    Application(
        "Rich-Harris/magic-string",
        # The last commit whose tests load the build.
        "1266ff665ce76c2962d343faca1d30fb573bd8c5",
        "pnpm install --frozen-lockfile",
        manager="pnpm@9",
        commits=15,
    ),
    Application(
        "mermaid-js/mermaid-live-editor",
        "f8836bb1540cf00090f529d776a958c557f24522",
        # The one pnpm that is installed serves every commit, so none is downloaded.
        "npm_config_manage_package_manager_versions=false pnpm install --frozen-lockfile",
        manager="pnpm@10",
        commits=15,
        is_held_out=True,
    ),
]


def with_tools(application: Application, folder: Path) -> dict[str, str]:
    """The variables of a shell that has the application's package manager."""
    if application.manager is None:
        return activated(make_environment(find_interpreter(application.python), folder, ["uv"]))
    if not folder.exists():
        check(["npm", "install", "--global", "--prefix", str(folder), application.manager], BENCH)
    return {**os.environ, "PATH": os.pathsep.join([str(folder / "bin"), *os.get_exec_path()])}


def prepare(application: Application, mirrors: Path | None, verdiff: Verdiff) -> tuple[Path, dict[str, str]]:
    """The application's folder, with the settings that `init` proposes, and the variables for its tools."""
    source = clone(application.repository, application.head, mirrors)
    folder, env = source / application.folder, with_tools(application, source.with_name("env"))
    (folder / "verdiff.toml").unlink(missing_ok=True)
    check([verdiff.binary, "init", *application.options, *application.settings], folder, env)
    return folder, env


def replay(application: Application, options: Any, verdiff: Verdiff, expect: Expectations) -> dict[str, Any]:
    """The report of each commit that got a verdict."""
    folder, env = prepare(application, options.mirrors, verdiff)
    out = options.out.resolve() / application.name
    log = git(folder, "log", "--first-parent", "--format=%H", application.head, "--", *application.paths)
    reports = {}
    for commit in log.split()[: application.commits]:
        report = out / f"{commit}.json"
        if not report.exists():
            replayed = verdiff.replay(folder, env, commit, out, *application.options)
            progress(f"{application.name} {replayed.stdout.partition(chr(10))[0]}")
            expect.that(
                report.exists(), f"{application.name} {commit[:10]} has no verdict: {replayed.tail()}"
            )
        if report.exists():
            reports[commit[:10]] = json.loads(report.read_text(encoding="utf-8"))
    return reports


def outcome(report: dict[str, Any]) -> str:
    """A key of `COLUMNS`. A report lists its findings in the order of their needs."""
    return str(report["findings"][0]["needs"] if report["verdict"] == "UNPROVEN" else report["verdict"])


def row(name: str, reports: dict[str, Any], needless: dict[str, dict[str, str]]) -> dict[str, str]:
    outcomes = Counter(map(outcome, reports.values()))
    counts = {heading: str(outcomes[key]) for key, heading in COLUMNS.items()}
    blocked = sum(
        is_blocked_needlessly(report, needless.get(commit, {})) for commit, report in reports.items()
    )
    return {"Application": name, "Commits": str(len(reports)), **counts, "Needless alone": str(blocked)}


def main(expect: Expectations) -> None:
    parser = new_parser(__doc__)
    parser.add_argument("--verdiff", metavar="PATH", help="the binary (default: build this checkout)")
    parser.add_argument("--out", type=Path, default=CACHE / "applications", help="where reports are kept")
    parser.add_argument("--mirrors", type=Path, help="a folder with local clones, as OWNER+NAME/repo")
    parser.add_argument("--projects", nargs="+", choices=[application.name for application in APPLICATIONS])
    options = parser.parse_args()
    verdiff = Verdiff.find(options.verdiff)
    needless = tomllib.loads((BENCH / "replay_labels.toml").read_text(encoding="utf-8"))
    for (_, is_held_out), group in groupby(APPLICATIONS, lambda each: (not each.manager, each.is_held_out)):
        chosen = [each for each in group if each.name in (options.projects or [each.name])]
        replays = {application.name: replay(application, options, verdiff, expect) for application in chosen}
        together = {commit: report for reports in replays.values() for commit, report in reports.items()}
        if together:
            replays["held out" if is_held_out else "all"] = together
            print_table([row(name, reports, needless) for name, reports in replays.items()])


if __name__ == "__main__":
    run_script(main)
