"""What the gate needs to know of a pull request, whichever forge holds it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol


class ForgeError(Exception):
    """A failure whose message is fit for the log: it holds no token and no comment's text."""


@dataclass(frozen=True)
class Person:
    id: int
    name: str


@dataclass(frozen=True)
class Comment:
    id: int
    author: Person
    text: str
    edited: bool


@dataclass(frozen=True)
class State:
    """The pull request as it is now, which may be later than the event that started the job."""

    author: Person
    head: str


class PullRequest(Protocol):
    @property
    def head(self) -> str:
        """The commit of the pull request that this job is about."""

    def state(self) -> State: ...

    def approvers(self) -> list[Person]:
        """Everyone whose approval of `head` stands, whatever their access."""

    def comments(self) -> list[Comment]:
        """Oldest first."""

    def can_write(self, person: Person) -> bool:
        """False for a bot, because an author can make one speak."""

    def is_ours(self, comment: Comment) -> bool:
        """Whether this job's account wrote the comment."""

    def add_comment(self, text: str) -> None: ...

    def edit_comment(self, comment: Comment, text: str) -> None: ...
