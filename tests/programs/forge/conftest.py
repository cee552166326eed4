"""One real change, judged once, and a job on each forge. VERDIFF_BIN names the binary under test."""

from __future__ import annotations

import json
import subprocess
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import pytest

from job import Change, Job, machine
from mock_api import MockApi
from mock_github import MockGitHub
from mock_gitlab import MockGitLab

KEPT_TEST = """import os


def test_no_variable_holds_the_token():
    assert not any("mock-token" in value for value in os.environ.values())
"""
REMOVED_TEST = """

def test_sum():
    assert sum([1, 2]) == 3
"""


@pytest.fixture(scope="session")
def change(tmp_path_factory: pytest.TempPathFactory) -> Change:
    folder = tmp_path_factory.mktemp("change")
    root, report, variables = folder / "depot", folder / "report.json", machine(folder)
    root.mkdir()

    def git(*arguments: str) -> str:
        command = ["git", "-c", "user.name=Author", "-c", "user.email=author@example.com", *arguments]
        return subprocess.check_output(command, cwd=root, env=variables, text=True).strip()

    git("init", "--quiet")
    (root / "pytest.ini").write_text("[pytest]\n")
    for text in (KEPT_TEST + REMOVED_TEST, KEPT_TEST):
        (root / "test_depot.py").write_text(text)
        git("add", ".")
        git("commit", "--quiet", "--message=Change the tests")
    verify = ["verdiff", "verify", "--base=HEAD~", f"--out={report}"]
    assert subprocess.run(verify, cwd=root, env=variables).returncode == 3
    (finding,) = json.loads(report.read_text())["findings"]
    assert finding["needs"] == "review"
    return Change(root, git("rev-parse", "HEAD"), report, finding["id"])


@pytest.fixture
def github(change: Change) -> Iterator[MockGitHub]:
    with closing(MockGitHub(change.head)) as api:
        yield api


@pytest.fixture
def gitlab(change: Change) -> Iterator[MockGitLab]:
    with closing(MockGitLab(change.head)) as api:
        yield api


@pytest.fixture(params=["github", "gitlab"])
def job(request: pytest.FixtureRequest, change: Change, tmp_path: Path) -> Job:
    api: MockApi = request.getfixturevalue(request.param)
    return Job(api, change, tmp_path)


@pytest.fixture
def github_job(github: MockGitHub, change: Change, tmp_path: Path) -> Job:
    return Job(github, change, tmp_path)


@pytest.fixture
def gitlab_job(gitlab: MockGitLab, change: Change, tmp_path: Path) -> Job:
    return Job(gitlab, change, tmp_path)
