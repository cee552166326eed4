"""The part of GitLab's REST API that the gate uses, for merge request 7 of project 42."""

from __future__ import annotations

import re

from mock_api import PEOPLE, Answer, Call, Json, MockApi

ACCESS = {"author": 50, "writer": 30, "maintainer": 40, "reader": 20, "robot": 40, "gate": 30}


def user(name: str) -> Json:
    return {"id": PEOPLE.index(name) + 1, "username": name, "state": "active"}


class MockGitLab(MockApi):
    """The project does not reset approvals on a push."""

    name = "gitlab"
    prefix = "/api/v4"
    longest_comment = 1_000_000

    def __init__(self, head: str) -> None:
        super().__init__(head)
        self.approved: set[str] = set()
        self.versions: list[Json] = []
        self.push(head)

    def now(self) -> str:
        return self.tick() + ".250Z"

    def push(self, commit: str) -> None:
        super().push(commit)
        self.versions.append({"id": len(self.versions), "head_commit_sha": commit, "created_at": self.now()})

    def approve(self, name: str) -> None:
        self.approved.add(name)
        self.say(name, "approved this merge request")["system"] = True

    def withdraw(self, name: str) -> None:
        self.approved.remove(name)
        self.say(name, "unapproved this merge request")["system"] = True

    def say(self, name: str, text: str) -> Json:
        now = self.now()
        note = {"id": len(self.comments), "author": user(name), "body": text, "system": False}
        self.comments.append({**note, "created_at": now, "updated_at": now})
        return self.comments[-1]

    def route(self, call: Call) -> Answer:
        line = f"{call.method} {call.path.replace('/projects/42/merge_requests/7', 'request')}"
        if line == "GET /user":
            return Answer(200, user("gate"))
        if line == "GET request":
            return Answer(200, {"iid": 7, "author": user("author"), "sha": self.head})
        if line == "GET request/approvals":
            return Answer(200, {"approved_by": [{"user": user(name)} for name in sorted(self.approved)]})
        if line == "GET request/versions":
            return self.page(call, self.versions[::-1])
        if line == "GET request/notes":
            return self.page(call, self.comments if call.query.get("sort") == "asc" else self.comments[::-1])
        if line == "POST request/notes":
            return Answer(201, self.say("gate", call.body["body"]))
        if found := re.fullmatch(r"PUT request/notes/(\d+)", line):
            self.edit(self.comments[int(found[1])], call.body["body"])
            return Answer(200, self.comments[int(found[1])])
        if found := re.fullmatch(r"GET /users/(\d+)", line):
            name = PEOPLE[int(found[1]) - 1]
            return Answer(200, {**user(name), "bot": name == "robot"})
        found = re.fullmatch(r"GET /projects/42/members/all/(\d+)", line)
        if found and (name := PEOPLE[int(found[1]) - 1]) in ACCESS:
            return Answer(200, {**user(name), "access_level": ACCESS[name]})
        return Answer(404, {"message": "404 Not found"})
