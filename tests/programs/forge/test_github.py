"""What only GitHub has: kinds of review, the Action's modes, and starting a job again."""

import pytest

from job import SCRIPTS, Job, Ran
from mock_api import TOKEN, Answer, Json
from mock_github import MockGitHub


@pytest.mark.parametrize(("later", "code"), [("COMMENTED", 0), ("PENDING", 0), ("DISMISSED", 3)])
def test_a_later_review(github: MockGitHub, github_job: Job, later: str, code: int) -> None:
    github.approve("writer")
    github.review("writer", later)
    assert github_job.decide().code == code


def test_reviews_count_in_the_order_that_they_were_sent(github: MockGitHub, github_job: Job) -> None:
    draft = github.review("writer", "PENDING")
    github.approve("writer")
    draft.update(state="CHANGES_REQUESTED", submitted_at=github.now())
    assert github_job.decide().code == 3


def test_a_deleted_account_is_passed_over(github: MockGitHub, github_job: Job) -> None:
    github.review("reader", "APPROVED")["user"] = None
    github.say("reader", "Hello")["user"] = None
    github.approve("writer")
    assert github_job.decide().code == 0


def test_a_personal_token_keeps_its_own_comment(github: MockGitHub, github_job: Job) -> None:
    github.account = "maintainer"
    github_job.decide()
    github.approve("writer")
    github_job.decide()
    assert github.writes() == ["POST", "PATCH"]


def test_one_job_can_run_the_suite_and_decide(github: MockGitHub, github_job: Job) -> None:
    github.approve("writer")
    ran = github_job.action(VERDIFF_BASE="HEAD~", VERDIFF_ARGS="--pass-env=VERDIFF_TOKEN")
    assert ran.code == 0 and github_job.outputs["verdict"] == "UNPROVEN", ran.log
    assert "Approved by" in github.texts()[0]


def test_the_step_that_runs_the_suite_is_not_given_the_token() -> None:
    steps = (SCRIPTS.parent / "action.yml").read_text().split("    - name: ")
    (judge,) = (step for step in steps if step.startswith("Judge the change"))
    assert "token" not in judge.lower()


def test_a_deferred_report_is_decided_later(github: MockGitHub, github_job: Job) -> None:
    assert github_job.step("judge", VERDIFF_BASE="HEAD~", VERDIFF_DEFER="true").code == 0
    stored = f"{github_job.outputs['reports']}/report.json"
    assert github_job.action(VERDIFF_DECIDE=stored).code == 3
    github.approve("writer")
    assert github_job.action(VERDIFF_DECIDE=stored).code == 0


def test_a_merge_of_shards_takes_approvals(github: MockGitHub, github_job: Job) -> None:
    folder = github_job.folder / "evidence"
    folder.mkdir()
    assert github_job.step("judge", VERDIFF_BASE="HEAD~", VERDIFF_EVIDENCE_OUT=f"{folder}/a.json").code == 0
    github.approve("writer")
    assert github_job.action(VERDIFF_MERGE=str(folder)).code == 0


def test_an_approval_holds_in_the_merge_queue(github: MockGitHub, github_job: Job) -> None:
    github.approve("writer")
    github_job.start_on("merge_group", {"merge_group": {}})
    github_job.variables["GITHUB_REF"] = f"refs/heads/gh-readonly-queue/main/pr-7-{'b' * 40}"
    github_job.variables["GITHUB_SHA"] = github_job.change.head
    github.push("a" * 40)
    assert github_job.decide().code == 3
    github.approve("writer")
    assert github_job.decide().code == 0


def test_a_push_asks_the_api_nothing(github: MockGitHub, github_job: Job) -> None:
    github_job.start_on("push", {})
    github_job.variables["GITHUB_SHA"] = github_job.change.head
    assert github_job.decide().code == 3 and not github.calls


def rerun(job: Job) -> Ran:
    return job.step("rerun", VERDIFF_RERUN="verdiff", VERDIFF_TOKEN=TOKEN)


@pytest.mark.parametrize("name", ["issue_comment", "workflow_run", "pull_request_review"])
def test_only_the_newest_deciding_job_starts_again(github: MockGitHub, github_job: Job, name: str) -> None:
    events: dict[str, Json] = {
        "issue_comment": {"issue": {"number": 7, "pull_request": {}}},
        "workflow_run": {"workflow_run": {"head_sha": github.head, "pull_requests": []}},
        "pull_request_review": {"pull_request": {"number": 7, "head": {"sha": github.head}}},
    }
    jobs = {"lint": "completed", "suite": "completed", "verdiff": "completed"}
    github.add_run(1, jobs)
    github.add_run(1, jobs)
    github.add_run(2, {"docs": "in_progress"})
    github.add_run(1, jobs, event="push")
    github.add_run(1, jobs)["head_sha"] = "a" * 40
    github_job.start_on(name, events[name])
    assert rerun(github_job).code == 0 and github.restarted == [202]


def test_a_job_that_has_not_started_is_left_to_start(github: MockGitHub, github_job: Job) -> None:
    github.add_run(1, {"suite": "in_progress"})
    assert rerun(github_job).code == 0 and not github.restarted


def test_a_running_job_starts_again_once_its_run_ends(github: MockGitHub, github_job: Job) -> None:
    run = github.add_run(1, {"verdiff": "completed"})
    github.fail("/runs/1$", Answer(200, {**run, "status": "in_progress"}), times=1)
    assert rerun(github_job).code == 0 and github.restarted == [100]
    assert [call.path.endswith("/runs/1") for call in github.calls].count(True) == 2


def test_a_refused_restart_fails_the_step(github: MockGitHub, github_job: Job) -> None:
    github.add_run(1, {"verdiff": "completed"})
    github.read_only = True
    ran = rerun(github_job)
    assert ran.code == 2 and "answered 403" in ran.log
