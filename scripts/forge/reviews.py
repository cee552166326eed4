"""Which approvals and waivers count, and how they are handed to verdiff."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import log
from model import Person, PullRequest

COMMAND = "/verdiff waive"
WAIVER = re.compile(COMMAND + r" +([0-9a-z][0-9a-z-]*) *= *(\S.*)")
REASON_CHARACTERS = 500


def waivers_in(text: str) -> Iterator[tuple[str, str]]:
    """Only the lines that open a comment are read, since nothing can quote, fence or hide those."""
    for line in text.split("\n"):
        if not line.strip():
            continue
        waiver = WAIVER.fullmatch(log.one_line(line).rstrip())
        if waiver is None:
            return
        yield waiver[1], waiver[2][:REASON_CHARACTERS]


def arguments(pull: PullRequest, folder: Path) -> list[str]:
    """The options for verdiff. The file of waivers that they name is written in `folder`."""
    author = pull.state().author

    @cache
    def counts(person: Person) -> bool:
        if person.id == author.id:
            log.note(f"{person.name} is the author, and so cannot approve or waive.")
            return False
        if not pull.can_write(person):
            log.note(f"{person.name} is not a person with write access, and so cannot approve or waive.")
            return False
        return True

    options = [f"--approved-by={person.name}" for person in pull.approvers() if counts(person)]
    lines: list[str] = []
    # verdiff takes the first reason that it is given for a finding, so the newest goes first.
    for comment in reversed(pull.comments()):
        name, waivers = comment.author.name, list(waivers_in(comment.text))
        if not waivers:
            if comment.text.startswith(COMMAND):
                log.note(f"A comment by {name} is not of the form {COMMAND} ID=REASON.")
        elif comment.edited:
            # Anyone with write access can edit another's comment, and the author may have that access.
            log.note(f"A waiver by {name} was edited, so it does not count. Post it again.")
        elif counts(comment.author):
            lines += (f"{finding}={reason} ({name})\n" for finding, reason in waivers)
    if lines:
        path = folder / "waivers"
        path.write_text("".join(lines), encoding="utf-8")
        options.append(f"--waivers={path}")
    return options
