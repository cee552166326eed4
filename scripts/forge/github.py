"""A pull request on GitHub, found from the job's event."""

from __future__ import annotations

import json
import os
import re
from functools import cached_property
from pathlib import Path
from urllib.parse import quote

from api import Api, Refused
from fields import field, find, variable
from model import Comment, ForgeError, Person, State

QUEUE_BRANCH = re.compile(r"refs/heads/gh-readonly-queue/.+/pr-([0-9]+)-[0-9a-f]+")
# A review that only comments, or is not yet sent, leaves its author's earlier review standing.
DECISIVE = ("APPROVED", "CHANGES_REQUESTED", "DISMISSED")


def event() -> object:
    try:
        return json.loads(Path(variable("GITHUB_EVENT_PATH")).read_bytes())
    except (OSError, ValueError) as error:
        raise ForgeError(f"the event cannot be read: {error}") from None


def connect(token: str) -> Api:
    return Api(variable("GITHUB_API_URL"), token)


def repository() -> str:
    return f"repos/{variable('GITHUB_REPOSITORY')}"


def commits() -> set[str]:
    """What a job of this run checks out: the merge that GitHub made, or the pull request's head."""
    head = find(event(), "pull_request.head.sha")
    return {variable("GITHUB_SHA"), *([head] if isinstance(head, str) else [])}


def pull_request(token: str) -> GitHub | None:
    name = os.environ.get("GITHUB_EVENT_NAME")
    if name in ("pull_request", "pull_request_review"):
        given = field(event(), "pull_request", dict)
        return GitHub(connect(token), field(given, "number", int), field(given, "head.sha", str))
    if name == "merge_group" and (queued := QUEUE_BRANCH.fullmatch(variable("GITHUB_REF"))):
        # A push takes a pull request out of the queue, so its present head is the one that was queued.
        api, number = connect(token), int(queued[1])
        return GitHub(api, number, present_head(api, number))
    return None


def present_head(api: Api, number: int) -> str:
    return field(api.get(f"{repository()}/pulls/{number}"), "head.sha", str)


def author(item: object) -> Person:
    return Person(field(item, "user.id", int), field(item, "user.login", str))


def is_bot(person: Person) -> bool:
    """No person's login can hold brackets."""
    return person.name.endswith("[bot]")


class GitHub:
    def __init__(self, api: Api, number: int, head: str) -> None:
        self.head = head
        self._api = api
        self._pull = f"{repository()}/pulls/{number}"
        self._comments = f"{repository()}/issues/{number}/comments"

    def state(self) -> State:
        pull = self._api.get(self._pull)
        return State(author(pull), field(pull, "head.sha", str))

    def approvers(self) -> list[Person]:
        reviews = self._signed(f"{self._pull}/reviews")
        decisive = [review for review in reviews if field(review, "state", str) in DECISIVE]
        # A review may be drafted long before it is sent. These times are all in UTC, and sort as text.
        decisive.sort(key=lambda review: field(review, "submitted_at", str))
        latest = {author(review): review for review in decisive}
        return [
            person
            for person, review in latest.items()
            if find(review, "state") == "APPROVED" and find(review, "commit_id") == self.head
        ]

    def comments(self) -> list[Comment]:
        return [
            Comment(
                id=field(comment, "id", int),
                author=author(comment),
                text=field(comment, "body", str),
                edited=field(comment, "updated_at", str) != field(comment, "created_at", str),
            )
            for comment in self._signed(self._comments)
        ]

    def can_write(self, person: Person) -> bool:
        if is_bot(person):
            return False
        path = f"{repository()}/collaborators/{quote(person.name, safe='')}/permission"
        access = self._api.get_if_present(path)
        # GitHub gives the role "maintain" as "write", and "triage" as "read".
        return access is not None and field(access, "permission", str) in ("write", "admin")

    def is_ours(self, comment: Comment) -> bool:
        return is_bot(comment.author) if self._account is None else comment.author.id == self._account

    def add_comment(self, text: str) -> None:
        self._api.send("POST", self._comments, {"body": text})

    def edit_comment(self, comment: Comment, text: str) -> None:
        self._api.send("PATCH", f"{repository()}/issues/comments/{comment.id}", {"body": text})

    @cached_property
    def _account(self) -> int | None:
        """None for a workflow's or an app's token, which may not ask who it is and writes as a bot."""
        try:
            return field(self._api.get("user"), "id", int)
        except Refused as refusal:
            if refusal.status == 403:
                return None
            raise

    def _signed(self, path: str) -> list[object]:
        """Leaves out what deleted accounts wrote."""
        return [item for item in self._api.get_all(path) if find(item, "user") is not None]
