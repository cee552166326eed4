"""After a review on GitHub, starts the deciding job again, so that the check which blocked is updated.

This runs with a token that can write, even for a fork. So it reads no report and runs none of the change.
"""

from __future__ import annotations

import time
from urllib.parse import quote

import github
import log
from api import Api
from fields import field, find
from model import ForgeError

POLL_SECONDS = 5
MOST_POLLS = 240


def rerun(api: Api, name: str) -> None:
    head = reviewed_commit(api)
    if head is None:
        log.note("This event is not about a pull request.")
        return
    runs = api.get_all(
        f"{github.repository()}/actions/runs?event=pull_request&head_sha={quote(head)}", "workflow_runs"
    )
    runs.sort(key=lambda run: field(run, "id", int))
    newest = {field(run, "workflow_id", int): field(run, "id", int) for run in runs}
    started = [rerun_in(api, run, name) for run in newest.values()]
    if not any(started):
        log.note(f"No job named {name} has started for {head}. When one does, it will read the reviews.")


def reviewed_commit(api: Api) -> str | None:
    event = github.event()
    if find(event, "issue.pull_request") is not None:
        return github.present_head(api, field(event, "issue.number", int))
    head = find(event, "pull_request.head.sha") or find(event, "workflow_run.head_sha")
    return head if isinstance(head, str) else None


def rerun_in(api: Api, run: int, name: str) -> bool:
    """GitHub starts no job again while its run goes on, so this waits for the run's end."""
    actions = f"{github.repository()}/actions"
    for _ in range(MOST_POLLS):
        is_over = find(api.get(f"{actions}/runs/{run}"), "status") == "completed"
        jobs = api.get_all(f"{actions}/runs/{run}/jobs?filter=latest", "jobs")
        job = next((job for job in jobs if find(job, "name") == name), None)
        if find(job, "status") not in ("in_progress", "completed"):
            return False
        if is_over:
            api.send("POST", f"{actions}/jobs/{field(job, 'id', int)}/rerun", {})
            log.note(f"Started the job {name} of run {run} again.")
            return True
        time.sleep(POLL_SECONDS)
    raise ForgeError(f"run {run} has not ended. When it has, run its job {name} again")
