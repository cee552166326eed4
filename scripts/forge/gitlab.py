"""A merge request on GitLab, found from the job's variables."""

from __future__ import annotations

import os
from datetime import datetime
from functools import cached_property

from api import Api
from fields import field, find, moment, variable
from model import Comment, Person, State

DEVELOPER = 30
APPROVAL_NOTE = "approved this merge request"


def head() -> str:
    """The first variable is set only where the pipeline runs on a merge of the branch."""
    return os.environ.get("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA") or variable("CI_COMMIT_SHA")


def commits() -> set[str]:
    return {head(), variable("CI_COMMIT_SHA")}


def pull_request(token: str) -> GitLab | None:
    number = os.environ.get("CI_MERGE_REQUEST_IID")
    if not number:
        return None
    # In a fork's pipeline, CI_PROJECT_ID is the fork, whose members are not the ones who may approve.
    return GitLab(Api(variable("CI_API_V4_URL"), token), variable("CI_MERGE_REQUEST_PROJECT_ID"), number)


def person_at(item: object, key: str) -> Person:
    return Person(field(item, f"{key}.id", int), field(item, f"{key}.username", str))


class GitLab:
    def __init__(self, api: Api, project: str, number: str) -> None:
        self.head = head()
        self._api = api
        self._project = f"projects/{project}"
        self._request = f"projects/{project}/merge_requests/{number}"

    def state(self) -> State:
        request = self._api.get(self._request)
        return State(person_at(request, "author"), field(request, "sha", str))

    def approvers(self) -> list[Person]:
        """An approval names no commit and may outlive a push, so it counts only if given after the last."""
        approvals = field(self._api.get(f"{self._request}/approvals"), "approved_by", list)
        pushed = self._pushed() if approvals else None
        if pushed is None:
            return []
        since = {
            person_at(note, "author").id
            for note in self._notes
            if field(note, "system", bool)
            and find(note, "body") == APPROVAL_NOTE
            and moment(note, "created_at") > pushed
        }
        standing = (person_at(approval, "user") for approval in approvals)
        return [person for person in standing if person.id in since]

    def comments(self) -> list[Comment]:
        return [
            Comment(
                id=field(note, "id", int),
                author=person_at(note, "author"),
                text=field(note, "body", str),
                edited=field(note, "updated_at", str) != field(note, "created_at", str),
            )
            for note in self._notes
            if not field(note, "system", bool)
        ]

    def can_write(self, person: Person) -> bool:
        # A branch's own pipeline can read the token, so the token's account never counts.
        if person.id == self._account:
            return False
        member = self._api.get_if_present(f"{self._project}/members/all/{person.id}")
        if member is None or field(member, "access_level", int) < DEVELOPER:
            return False
        return find(member, "state") == "active" and not find(self._api.get(f"users/{person.id}"), "bot")

    def is_ours(self, comment: Comment) -> bool:
        return comment.author.id == self._account

    def add_comment(self, text: str) -> None:
        self._api.send("POST", f"{self._request}/notes", {"body": text})

    def edit_comment(self, comment: Comment, text: str) -> None:
        self._api.send("PUT", f"{self._request}/notes/{comment.id}", {"body": text})

    def _pushed(self) -> datetime | None:
        """When `head` became the newest version of the merge request. None if another commit is."""
        versions = self._api.get_all(f"{self._request}/versions")
        newest = max(versions, key=lambda version: field(version, "id", int), default=None)
        return moment(newest, "created_at") if find(newest, "head_commit_sha") == self.head else None

    @cached_property
    def _notes(self) -> list[object]:
        return self._api.get_all(f"{self._request}/notes?order_by=created_at&sort=asc")

    @cached_property
    def _account(self) -> int:
        return field(self._api.get("user"), "id", int)
