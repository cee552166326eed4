"""Keeps one comment with the report on the pull request, for each project folder."""

from __future__ import annotations

from urllib.parse import quote

import log
from model import PullRequest
from reviews import COMMAND
from stored import Report

# GitHub takes 65,536 characters, and GitLab more. The rest is room for the lines around the report.
REPORT_BYTES = 64_000
HOW_TO_PASS = (
    "Someone with write access, other than the author, can approve this commit to excuse the findings that "
    f"need a review, or start a comment with `{COMMAND} ID=REASON` to excuse any one finding."
)


def fitted(markdown: str) -> str:
    """A cut could fall inside code and turn the rest into live Markdown, so only the heading is kept."""
    if len(markdown.encode()) <= REPORT_BYTES:
        return markdown
    heading = markdown.partition("\n")[0]
    return f"{heading}\n\nThe report is too long for a comment. The job has all of it."


def keep(pull: PullRequest, report: Report) -> None:
    if pull.state().head != pull.head:
        log.note("The pull request has a newer commit, so the comment is left to that commit's job.")
        return
    marker = f"<!-- verdiff report: /{quote(report.folder)} -->"
    advice = [HOW_TO_PASS] if report.is_blocked_unproven else []
    parts = [marker, fitted(report.show("markdown")).strip(), *advice, f"<sub>Commit {pull.head}</sub>"]
    text = "\n\n".join(parts)
    marked = (comment for comment in pull.comments() if comment.text.startswith(marker))
    kept = next(filter(pull.is_ours, marked), None)
    if kept is None:
        pull.add_comment(text)
    elif kept.text != text:
        pull.edit_comment(kept, text)
