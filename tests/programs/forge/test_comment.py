"""The one comment that is kept, on both forges."""

from job import Job
from mock_api import Answer


def test_one_comment_is_kept_and_is_written_only_when_it_changes(job: Job) -> None:
    for _ in range(5):
        job.api.say("stranger", "Any news?")
    job.decide()
    job.decide()
    assert job.api.writes() == ["POST"]
    assert "/verdiff waive ID=REASON" in job.api.texts()[5] and job.change.head in job.api.texts()[5]
    job.api.approve("writer")
    job.decide()
    assert len(job.api.texts()) == 6 and "Approved by" in job.api.texts()[5]


def test_a_comment_that_imitates_the_marker_is_left_alone(job: Job) -> None:
    imitation = "<!-- verdiff report: / -->\n\n### verdiff: SAFE"
    job.api.say("stranger", imitation)
    job.decide()
    first, second = job.api.texts()
    assert first == imitation and second.startswith("<!-- verdiff report: / -->\n\n### verdiff: UNPROVEN")


def test_each_project_folder_has_its_own_comment(job: Job) -> None:
    job.decide()
    report = job.alter_report()
    report["subject"]["folder"] = "api --> v2"
    job.store(report)
    job.decide()
    assert job.api.texts()[1].startswith("<!-- verdiff report: /api%20--%3E%20v2 -->")


def test_a_job_for_an_older_commit_writes_nothing(job: Job) -> None:
    job.api.push("a" * 40)
    assert job.decide().code == 3 and not job.api.writes()


def test_a_token_that_only_reads_skips_the_comment_and_nothing_else(job: Job) -> None:
    job.api.read_only = True
    job.api.approve("writer")
    ran = job.decide()
    assert ran.code == 0 and "comment is skipped" in ran.log and "warning:" not in ran.log


def test_a_failed_write_is_not_repeated_and_leaves_the_verdict(job: Job) -> None:
    job.api.approve("writer")
    job.api.fail("^POST", Answer(502))
    ran = job.decide()
    assert ran.code == 0 and "not up to date" in ran.log and job.api.writes() == ["POST"]


def test_a_huge_report_fits(job: Job) -> None:
    report = job.alter_report()
    finding = report["findings"][0]
    report["findings"] = [{**finding, "id": f"{at:010x}", "message": "<é> " * 150} for at in range(300)]
    job.store(report)
    assert job.decide().code == 3
    (text,) = job.api.texts()
    assert len(text.encode()) <= 65_536
