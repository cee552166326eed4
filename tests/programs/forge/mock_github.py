"""The part of GitHub's REST API that the gate uses, for pull request 7 of acme/depot."""

from __future__ import annotations

import re

from mock_api import PEOPLE, Answer, Call, Json, MockApi

LOGINS = {"robot": "robot[bot]", "gate": "github-actions[bot]"}
# For each person, the coarse permission and the role.
ACCESS = {
    "author": ("admin", "admin"),
    "writer": ("write", "write"),
    "maintainer": ("write", "maintain"),
    "reader": ("read", "triage"),
    "robot%5Bbot%5D": ("write", "write"),
}


def user(name: str) -> Json:
    kind = "Bot" if name in LOGINS else "User"
    return {"id": PEOPLE.index(name) + 1, "login": LOGINS.get(name, name), "type": kind}


class MockGitHub(MockApi):
    name = "github"
    prefix = "/api/v3"
    longest_comment = 65_536

    def __init__(self, head: str) -> None:
        super().__init__(head)
        self.account = "gate"
        self.reviews: list[Json] = []
        self.runs: list[Json] = []
        self.restarted: list[int] = []

    def now(self) -> str:
        return self.tick() + "Z"

    def review(self, name: str, state: str) -> Json:
        review = {"id": len(self.reviews) + 1, "user": user(name), "state": state, "commit_id": self.head}
        if state != "PENDING":
            review["submitted_at"] = self.now()
        self.reviews.append(review)
        return review

    def approve(self, name: str) -> None:
        self.review(name, "APPROVED")

    def withdraw(self, name: str) -> None:
        self.review(name, "CHANGES_REQUESTED")

    def say(self, name: str, text: str) -> Json:
        now = self.now()
        comment = {"id": len(self.comments), "user": user(name), "body": text}
        self.comments.append({**comment, "created_at": now, "updated_at": now})
        return self.comments[-1]

    def add_run(self, workflow: int, jobs: dict[str, str], event: str = "pull_request") -> Json:
        """`jobs` gives each job's status. The jobs of run 3 have the ids 300, 301 and so on."""
        run = len(self.runs) + 1
        listed = [{"id": run * 100 + at, "name": name, "status": jobs[name]} for at, name in enumerate(jobs)]
        status = "completed" if set(jobs.values()) == {"completed"} else "in_progress"
        facts = {"id": run, "workflow_id": workflow, "event": event, "head_sha": self.head}
        self.runs.append({**facts, "status": status, "jobs": listed})
        return self.runs[-1]

    def route(self, call: Call) -> Answer:
        line = f"{call.method} {call.path.removeprefix('/repos/acme/depot/')}"
        if line == "GET /user":
            return Answer(403) if self.account in LOGINS else Answer(200, user(self.account))
        if line == "GET pulls/7":
            return Answer(200, {"number": 7, "user": user("author"), "head": {"sha": self.head}})
        if line == "GET pulls/7/reviews":
            return self.page(call, self.reviews)
        if line == "GET issues/7/comments":
            return self.page(call, self.comments)
        if line == "POST issues/7/comments":
            return Answer(201, self.say(self.account, call.body["body"]))
        if found := re.fullmatch(r"PATCH issues/comments/(\d+)", line):
            self.edit(self.comments[int(found[1])], call.body["body"])
            return Answer(200, self.comments[int(found[1])])
        if (found := re.fullmatch(r"GET collaborators/(.+)/permission", line)) and found[1] in ACCESS:
            return Answer(200, dict(zip(("permission", "role_name"), ACCESS[found[1]])))
        return self.route_actions(call, line)

    def route_actions(self, call: Call, line: str) -> Answer:
        if line == "GET actions/runs":
            asked = {key: call.query[key] for key in ("event", "head_sha") if key in call.query}
            runs = [run for run in reversed(self.runs) if asked.items() <= run.items()]
            return self.page(call, runs, "workflow_runs")
        if found := re.fullmatch(r"GET actions/runs/(\d+)(/jobs)?", line):
            run = self.runs[int(found[1]) - 1]
            return self.page(call, run["jobs"], "jobs") if found[2] else Answer(200, run)
        if found := re.fullmatch(r"POST actions/jobs/(\d+)/rerun", line):
            self.restarted.append(int(found[1]))
            return Answer(201)
        return Answer(404, {"message": "Not Found"})
