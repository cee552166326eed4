"""Whose approvals and waivers count, on both forges."""

import pytest

from job import Job


@pytest.mark.parametrize("name", ["writer", "maintainer"])
def test_an_approval_passes_the_gate_until_it_is_withdrawn(job: Job, name: str) -> None:
    assert job.decide().code == 3
    job.api.approve(name)
    assert job.decide().code == 0
    assert f"**Approved by:** {name}" in job.api.texts()[0]
    job.api.withdraw(name)
    assert job.decide().code == 3
    job.api.approve(name)
    assert job.decide().code == 0


@pytest.mark.parametrize("name", ["author", "reader", "stranger", "robot", "gate"])
def test_others_can_neither_approve_nor_waive(job: Job, name: str) -> None:
    job.api.approve(name)
    job.api.say(name, f"/verdiff waive {job.change.finding}=fine")
    ran = job.decide()
    assert ran.code == 3 and "cannot approve or waive" in ran.log and "warning" not in ran.log


def test_an_approval_on_the_last_page_is_found(job: Job) -> None:
    for name in ["author", "reader", "stranger", "robot", "writer"]:
        job.api.approve(name)
    assert job.decide().code == 0


def test_an_approval_of_an_older_commit_does_not_count(job: Job) -> None:
    job.api.push("a" * 40)
    job.api.approve("writer")
    job.api.push(job.change.head)
    assert job.decide().code == 3


def test_an_approval_of_a_newer_commit_does_not_count(job: Job) -> None:
    job.api.push("a" * 40)
    job.api.approve("writer")
    assert job.decide().code == 3


def test_an_approval_does_not_excuse_what_needs_code(job: Job) -> None:
    report = job.alter_report()
    report["findings"][0].update(code="not-executed", needs="code")
    job.store(report)
    job.api.approve("writer")
    assert job.decide().code == 3
    job.api.say("writer", f"/verdiff waive {job.change.finding}=tried on staging")
    assert job.decide().code == 0


def test_the_newest_waiver_is_recorded_with_its_author(job: Job) -> None:
    job.api.say("maintainer", f"/verdiff waive {job.change.finding}=earlier")
    job.api.say("stranger", "Thanks!")
    job.api.say(
        "writer", f"/verdiff waive 0123456789=gone\r\n/verdiff waive {job.change.finding} = moved\r\nBye"
    )
    assert job.decide().code == 0
    assert "**Waived:** moved (writer)" in job.api.texts()[-1]


@pytest.mark.parametrize(
    "text",
    [
        "> /verdiff waive ID=fine",
        "> The author asks for\n/verdiff waive ID=fine",
        "```\n/verdiff waive ID=fine\n```",
        "    /verdiff waive ID=fine",
        "<!--\n/verdiff waive ID=fine\n-->",
        "/verdiff waive ID= ",
        "/verdiff waive 0123456789=other\rID=fine",
    ],
)
def test_a_quoted_or_malformed_waiver_does_not_count(job: Job, text: str) -> None:
    job.api.say("writer", text.replace("ID", job.change.finding))
    assert job.decide().code == 3


def test_an_edited_waiver_does_not_count(job: Job) -> None:
    job.api.edit(job.api.say("writer", "Not yet."), f"/verdiff waive {job.change.finding}=fine")
    ran = job.decide()
    assert ran.code == 3 and "was edited" in ran.log


def test_a_reason_stays_text(job: Job) -> None:
    job.api.say("writer", f"/verdiff waive {job.change.finding}=$(touch made) @team <b> \x1b[2J\ud800 größer")
    ran = job.decide()
    assert ran.code == 0 and "\x1b[2J" not in ran.log and not (job.change.root / "made").exists()
    assert "`@team` `<b>`" in job.api.texts()[-1] and "größer" in job.api.texts()[-1]


def test_the_jobs_own_options_still_apply(job: Job) -> None:
    assert job.decide("--allow=test-removed").code == 0
    assert job.decide("--no-such-option").code == 2
