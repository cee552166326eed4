"""Runs the verdiff binary on a diff and reads its report."""

from __future__ import annotations

import json
import os
import shutil
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from environments import REPOSITORY
from processes import Run, ScriptError, check, progress, run

EXIT_CODES = {"SAFE": 0, "UNSAFE": 1, "UNPROVEN": 3}


@dataclass(frozen=True)
class Judgement:
    """A run of `verdiff verify` that gave a verdict."""

    run: Run
    report: dict[str, Any]

    @property
    def verdict(self) -> str:
        return str(self.report["verdict"])

    def findings(self, code: str) -> list[dict[str, Any]]:
        """The findings that have this code."""
        return [finding for finding in self.report["findings"] if finding["code"] == code]

    def codes(self) -> set[str]:
        """The codes of all findings."""
        return {finding["code"] for finding in self.report["findings"]}

    def profile(self) -> str:
        """The wall time, and the runs that were made in it."""
        runs = (f"{run['kind']} {run['seconds']:.1f}" for run in self.report["runs"] if not run["cached"])
        return f"{self.run.wall:.1f} s: " + "; ".join([", ".join(runs), *self.report["notes"]])

    def __str__(self) -> str:
        return " ".join([self.verdict, *sorted(self.codes())])


@dataclass(frozen=True)
class Verdiff:
    """The binary under measurement."""

    binary: Path

    @classmethod
    def find(cls, given: str | None) -> Verdiff:
        """The binary at a path or on PATH; with none given, a fresh release build of this checkout."""
        if given is None:
            progress("Building verdiff")
            check(["cargo", "build", "--release", "--locked"], REPOSITORY)
            given = str(REPOSITORY / os.environ.get("CARGO_TARGET_DIR", "target") / "release/verdiff")
        if (binary := shutil.which(given)) is None:
            raise ScriptError(f"{given} is not an executable")
        return cls(Path(binary).resolve())

    def replay(
        self,
        project: Path,
        env: Mapping[str, str],
        commit: str,
        out: Path,
        *options: str,
        level: str = "branch",
    ) -> Run:
        """Judges one commit at this level, whichever `init` proposed. Its report goes into `out`."""
        arguments = ["replay", f"{commit}~1..{commit}", "--out-dir", str(out), "--level", level, *options]
        return run([self.binary, *arguments], project, env)

    def verify(
        self,
        project: Path,
        env: Mapping[str, str],
        diff: str,
        cache: Path,
        *options: str,
        watch_memory: bool = False,
    ) -> Judgement:
        """Judges a diff. The cache is always named, so that no earlier run decides what is warm."""
        with tempfile.NamedTemporaryFile(suffix=".diff") as file:
            Path(file.name).write_text(diff, encoding="utf-8")
            arguments = ["verify", "--json", "--diff", file.name, "--cache-dir", str(cache), *options]
            result = run([self.binary, *arguments], project, env, watch_memory=watch_memory)
        try:
            judgement = Judgement(result, json.loads(result.stdout))
            agrees = EXIT_CODES[judgement.verdict] == result.exit_code
        except (ValueError, KeyError):
            agrees = False
        if not agrees:
            raise ScriptError(
                f"verdiff exited with {result.exit_code} and no verdict to match:\n{result.tail()}"
            )
        return judgement
