"""Connects verdiff to a pull request on GitHub or GitLab. The token comes from VERDIFF_TOKEN."""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import comment
import github
import gitlab
import log
import reviews
from api import Refused
from model import ForgeError, PullRequest
from rerun import rerun
from stored import Report

NO_VERDICT = 2
VERDICTS = (0, 1, 3)


@dataclass(frozen=True)
class Forge:
    pull_request: Callable[[str], PullRequest | None]
    commits: Callable[[], set[str]]


FORGES = {
    "github": Forge(github.pull_request, github.commits),
    "gitlab": Forge(gitlab.pull_request, gitlab.commits),
}


def read_reviews(forge: Forge, token: str, folder: Path) -> list[str]:
    """After any failure nothing counts, and the verdict stands as it would with no review."""
    if not token:
        log.note("There is no token, so no approval or waiver is read, and no comment is kept.")
        return []
    try:
        pull = forge.pull_request(token)
        return reviews.arguments(pull, folder) if pull else []
    except ForgeError as error:
        log.warn(f"No approval or waiver counts, because the reviews cannot be read: {error}.")
        return []


def keep_comment(forge: Forge, token: str, report: str) -> None:
    """No failure here changes the verdict."""
    try:
        pull = forge.pull_request(token) if token else None
        if pull:
            comment.keep(pull, Report(report))
    except ForgeError as error:
        if isinstance(error, Refused) and error.status == 403:
            log.note(f"The comment is skipped, because the token may not write one: {error}.")
        else:
            log.warn(f"The comment is not up to date: {error}.")


def decide(forge: Forge, token: str, report: str, options: list[str]) -> int:
    Report(report).require_one_of(forge.commits())
    with tempfile.TemporaryDirectory() as folder:
        decided = os.path.join(folder, "report.json")
        reviewed = read_reviews(forge, token, Path(folder))
        command = ["verdiff", "decide", *options, *reviewed, "--out", decided, "--", report]
        code = subprocess.run(command, check=False).returncode
        if code not in VERDICTS:
            return NO_VERDICT
        keep_comment(forge, token, decided)
        return code


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="forge", description=__doc__)
    top.add_argument("forge", choices=FORGES)
    commands = top.add_subparsers(dest="command", required=True)
    whole = commands.add_parser("decide", help="check, read the reviews, run `verdiff decide` and comment")
    whole.add_argument("report")
    whole.add_argument("options", nargs=argparse.REMAINDER, help="more options for `verdiff decide`")
    commands.add_parser("check", help="fail unless the report is for this commit").add_argument("report")
    commands.add_parser("reviews", help="write verdiff's options to FOLDER/options").add_argument("folder")
    commands.add_parser("comment", help="keep the report in a comment").add_argument("report")
    commands.add_parser("rerun", help="on GitHub, start the named job again").add_argument("job")
    return top


def run(given: argparse.Namespace) -> int:
    # Taken out of the environment, so that no program started from here inherits it.
    token = os.environ.pop("VERDIFF_TOKEN", "").strip()
    forge = FORGES[given.forge]
    if given.command == "decide":
        return decide(forge, token, given.report, given.options)
    if given.command == "check":
        Report(given.report).require_one_of(forge.commits())
    elif given.command == "reviews":
        folder = Path(given.folder).resolve()
        lines = (f"{option}\n" for option in read_reviews(forge, token, folder))
        (folder / "options").write_text("".join(lines), encoding="utf-8")
    elif given.command == "comment":
        keep_comment(forge, token, given.report)
    elif given.forge == "github" and token:
        rerun(github.connect(token), given.job)
    else:
        raise ForgeError("rerun works on GitHub only, and needs a token")
    return 0


if __name__ == "__main__":
    try:
        sys.exit(run(parser().parse_args()))
    except (ForgeError, OSError) as failure:
        log.note(f"error: {failure}")
        sys.exit(NO_VERDICT)
