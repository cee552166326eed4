"""What only GitLab has: approvals that name no commit, and pipelines on a merge."""

from job import Job
from mock_gitlab import MockGitLab


def test_a_comment_cannot_renew_an_old_approval(gitlab: MockGitLab, gitlab_job: Job) -> None:
    gitlab.push("a" * 40)
    gitlab.approve("writer")
    gitlab.push(gitlab_job.change.head)
    gitlab.say("writer", "approved this merge request")
    assert gitlab_job.decide().code == 3


def test_a_pipeline_on_a_merge_takes_approvals_of_the_branch(gitlab: MockGitLab, gitlab_job: Job) -> None:
    gitlab.push("a" * 40)
    gitlab.approve("writer")
    gitlab_job.variables["CI_MERGE_REQUEST_SOURCE_BRANCH_SHA"] = "a" * 40
    assert gitlab_job.decide().code == 0


def test_a_branch_pipeline_asks_the_api_nothing(gitlab: MockGitLab, gitlab_job: Job) -> None:
    del gitlab_job.variables["CI_MERGE_REQUEST_IID"]
    assert gitlab_job.decide().code == 3 and not gitlab.calls
