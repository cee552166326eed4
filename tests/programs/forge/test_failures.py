"""No failure approves a change, on either forge."""

from contextlib import closing

import pytest

from job import Job
from mock_api import TOKEN, Answer
from mock_github import MockGitHub

AT_ONCE = {"Retry-After": "0"}
FAILURES = [Answer(403), Answer(500, headers=AT_ONCE), Answer(200, b"<html>"), Answer(200, {"other": 1})]


@pytest.mark.parametrize("answer", FAILURES, ids=["forbidden", "broken", "html", "other-json"])
@pytest.mark.parametrize("call", ["/7$", "/reviews|/approvals", "/permission|/members", "[&]page=2"])
def test_after_a_failed_read_nothing_counts(job: Job, call: str, answer: Answer) -> None:
    job.api.approve("writer")
    for _ in range(3):
        job.api.say("writer", f"/verdiff waive {job.change.finding}=fine")
    job.api.fail(call, answer)
    ran = job.decide()
    assert ran.code == 3 and "No approval or waiver counts" in ran.log


@pytest.mark.parametrize("status", [429, 503])
def test_a_passing_failure_is_tried_again(job: Job, status: int) -> None:
    job.api.approve("writer")
    job.api.fail("/reviews|/approvals", Answer(status, headers=AT_ONCE), times=2)
    assert job.decide().code == 0


@pytest.mark.parametrize("token", ["", "expired", f"{TOKEN}\nmore"])
def test_without_a_good_token_the_verdict_stands(job: Job, token: str) -> None:
    job.api.approve("writer")
    job.token = token
    assert job.decide().code == 3 and not job.api.writes()
    assert job.decide("--allow=test-removed").code == 0


def test_the_token_follows_no_link_out_of_the_api(job: Job) -> None:
    with closing(MockGitHub(job.change.head)) as other:
        job.api.fail("/7$", Answer(302, headers={"Location": other.origin}), times=1)
        job.api.fail("/comments|/notes", Answer(200, [], {"Link": f'<{other.origin}/>; rel="next"'}))
        assert "answered 302" in job.decide().log
        assert "outside the API" in job.decide().log
        assert not other.calls


@pytest.mark.parametrize("commit", ["a" * 40, None])
def test_a_report_for_another_commit_gives_no_verdict(job: Job, commit: str) -> None:
    job.api.approve("writer")
    report = job.alter_report()
    report["subject"]["commit"] = commit
    job.store(report)
    ran = job.decide()
    assert ran.code == 2 and "another commit" in ran.log and not job.api.writes()


def test_a_missing_report_gives_no_verdict(job: Job) -> None:
    job.report = job.folder / "absent.json"
    assert job.decide().code == 2


def test_an_approval_that_is_stored_in_the_report_does_not_count(job: Job) -> None:
    job.api.approve("writer")
    assert job.decide(f"--write=json={job.folder / 'approved.json'}").code == 0
    job.api.withdraw("writer")
    job.report = job.folder / "approved.json"
    assert job.decide().code == 3
