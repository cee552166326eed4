"""Runs the steps of a CI job, with the variables that each forge would give it."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from mock_api import TOKEN, Json, MockApi

SCRIPTS = Path(__file__).parents[3] / "scripts"


@dataclass
class Ran:
    code: int
    log: str


@dataclass
class Change:
    """A commit whose one finding needs a review, and the report on it."""

    root: Path
    head: str
    report: Path
    finding: str


def machine(folder: Path) -> dict[str, str]:
    """The variables of a machine that has verdiff and pytest on its PATH."""
    for name in ("bin", "home"):
        (folder / name).mkdir()
    (folder / "bin/verdiff").symlink_to(Path(os.environ["VERDIFF_BIN"]).resolve())
    path = os.pathsep.join([str(folder / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]])
    return {"PATH": path, "HOME": str(folder / "home"), "VIRTUAL_ENV": sys.prefix}


class Job:
    def __init__(self, api: MockApi, change: Change, folder: Path) -> None:
        self.api, self.change, self.folder = api, change, folder
        self.report = change.report
        self.token = TOKEN
        self.outputs: dict[str, str] = {}
        self.variables = machine(folder)
        if api.name == "gitlab":
            self.variables.update(
                CI_API_V4_URL=api.origin + api.prefix,
                CI_PROJECT_ID="99",
                CI_MERGE_REQUEST_PROJECT_ID="42",
                CI_MERGE_REQUEST_IID="7",
                CI_COMMIT_SHA=change.head,
            )
        else:
            self.variables.update(
                GITHUB_ACTIONS="true",
                GITHUB_API_URL=api.origin + api.prefix,
                GITHUB_REPOSITORY="acme/depot",
                GITHUB_SHA="e" * 40,
                GITHUB_EVENT_PATH=str(folder / "event"),
                GITHUB_OUTPUT=str(folder / "outputs"),
                GITHUB_STEP_SUMMARY=str(folder / "summary"),
                RUNNER_TEMP=str(folder),
            )
            self.start_on("pull_request", {"pull_request": {"number": 7, "head": {"sha": change.head}}})

    def start_on(self, name: str, event: Json) -> None:
        self.variables["GITHUB_EVENT_NAME"] = name
        (self.folder / "event").write_text(json.dumps(event))

    def alter_report(self) -> Json:
        """A copy of the report, for `store` to put in its place."""
        report: Json = json.loads(self.report.read_text())
        return report

    def store(self, report: Json) -> None:
        self.report = self.folder / "altered.json"
        self.report.write_text(json.dumps(report))

    def decide(self, *options: str) -> Ran:
        """The deciding job of each forge's recipe."""
        if self.api.name == "github":
            return self.action(VERDIFF_DECIDE=str(self.report), VERDIFF_ARGS="\n".join(options))
        command = [sys.executable, "-I", "-B", str(SCRIPTS / "forge"), "gitlab", "decide", str(self.report)]
        return self._run([*command, *options], {"VERDIFF_TOKEN": self.token})

    def action(self, **inputs: str) -> Ran:
        """The steps of action.yml, in its order."""
        self.outputs = {}
        steps = [self.step("reviews", VERDIFF_TOKEN=self.token)] if self.token else []
        judged = self.step("judge", VERDIFF_REVIEWS=self.outputs.get("options", ""), **inputs)
        if {"options", "reports"} <= self.outputs.keys():
            steps.append(
                self.step("comment", VERDIFF_TOKEN=self.token, VERDIFF_REPORTS=self.outputs["reports"])
            )
        assert all(step.code == 0 for step in steps), steps
        return Ran(judged.code, "".join(step.log for step in [*steps, judged]))

    def step(self, name: str, **variables: str) -> Ran:
        (self.folder / "outputs").write_text("")
        ran = self._run([str(SCRIPTS / "action"), name], variables)
        for line in (self.folder / "outputs").read_text().splitlines():
            key, _, value = line.partition("=")
            self.outputs[key] = value
        return ran

    def _run(self, command: list[str], variables: dict[str, str]) -> Ran:
        everything = {**self.variables, **variables}
        done = subprocess.run(command, cwd=self.change.root, env=everything, capture_output=True, text=True)
        log = done.stdout + done.stderr
        assert TOKEN not in log and "Traceback" not in log, log
        return Ran(done.returncode, log)
