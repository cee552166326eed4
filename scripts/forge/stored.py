"""A stored report. Only verdiff reads one, so a signed report works like any other."""

from __future__ import annotations

import json
import subprocess

from fields import field, find
from model import ForgeError


class Report:
    def __init__(self, path: str) -> None:
        self._path = path
        self._document: object = json.loads(self.show("json"))

    @property
    def folder(self) -> str:
        return field(self._document, "subject.folder", str)

    @property
    def is_blocked_unproven(self) -> bool:
        return find(self._document, "policy.exitCode") == 3

    def show(self, format_name: str) -> str:
        command = ["verdiff", "show", "--format", format_name, "--", self._path]
        shown = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
        if shown.returncode != 0:
            raise ForgeError(shown.stderr.strip())
        return shown.stdout

    def require_one_of(self, commits: set[str]) -> None:
        """Catches a mix-up, not a forgery: whoever wrote the report chose the commit that it names."""
        if find(self._document, "subject.commit") not in commits:
            raise ForgeError("the report is for another commit than this job's. Run the suite again")
