"""Fetches a project's release and prepares it the way its own developers would.

Everything lives under `$XDG_CACHE_HOME/verdiff-projects`:

    click-8.5.1/source    the unpacked release, as a git repository with one commit
    click-8.5.1/py3.13    an environment with an editable install of it and its test dependencies
"""

from __future__ import annotations

import json
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from edits import Edit
from environments import BENCH, CACHE, Interpreter, activated, make_environment, runner_environment
from processes import Command, Run, ScriptError, check, commit_all, git, progress, run
from projects import Project, Release


@dataclass(frozen=True)
class Workspace:
    """A project's source, with the variables that activate its environment for one interpreter."""

    project: Project
    interpreter: Interpreter
    source: Path
    env: Mapping[str, str]

    def __str__(self) -> str:
        return f"{self.project.name} {self.project.version} on {self.interpreter.version}"

    def run_suite(self) -> Run:
        """Runs the suite with nothing added: the yardstick for timings. It must pass."""
        return check(["python", "-m", "pytest"], self.source, self.env)

    def outcomes(self, python: Command = ("python",)) -> dict[str, str]:
        """Runs the suite and gives each test's outcome by id. See `pytest_outcomes.py` for the outcomes."""
        with tempfile.TemporaryDirectory() as scratch:
            file = Path(scratch, "outcomes.json")
            shutil.copy(BENCH / "pytest_outcomes.py", scratch)
            path = ":".join(filter(None, [self.env.get("PYTHONPATH"), scratch]))
            command = [*python, "-m", "pytest", "-p", "pytest_outcomes", f"--outcomes={file}"]
            suite = run(command, self.source, {**self.env, "PYTHONPATH": path})
            if suite.exit_code not in (0, 1) or not file.exists():
                raise ScriptError(f"pytest did not finish in {self.source}:\n{suite.tail()}")
            outcomes: dict[str, str] = json.loads(file.read_text(encoding="utf-8"))
        return outcomes

    @contextmanager
    def edited(self, *edits: Edit) -> Iterator[Workspace]:
        """A temporary copy with the edits made, which is imported ahead of the editable install."""
        with tempfile.TemporaryDirectory() as scratch:
            copy = Path(scratch, "source")
            shutil.copytree(self.source, copy, ignore=shutil.ignore_patterns("__pycache__"))
            for edit in edits:
                edit.apply(copy)
            packages = copy / "src" if (copy / "src").is_dir() else copy
            yield replace(self, source=copy, env={**self.env, "PYTHONPATH": str(packages)})


def prepare(project: Project, interpreter: Interpreter, tool: str | None = None) -> Workspace:
    """Makes whatever the cache lacks. A `tool` is a requirement that gets an environment of its own."""
    return Workspace(project, interpreter, *install(project, interpreter, tool))


def install(project: Release, interpreter: Interpreter, tool: str | None) -> tuple[Path, dict[str, str]]:
    """The release's source, and the variables that activate its environment."""
    for program in project.programs:
        if shutil.which(program) is None:
            raise ScriptError(f"{project.name}'s tests run `{program}`; install the package of that name")
    source = CACHE / f"{project.name}-{project.version}" / "source"
    if not source.exists():
        _fetch(project, interpreter, source)
    tools = [tool] if tool else []
    folder = source.with_name("-".join([f"py{interpreter.version}", *tools]).replace("==", "-"))
    is_new = not folder.exists()
    make_environment(interpreter, folder, ["-e", source, *project.test_dependencies, *tools])
    if is_new:
        # A build may write the version that it reads from git into a file of the release.
        git(source, "checkout", "--quiet", "--", ".")
    if changes := git(source, "status", "--porcelain"):
        raise ScriptError(f"{source} differs from the release; delete that folder:\n{changes}")
    return source, activated(folder)


def _fetch(project: Release, interpreter: Interpreter, source: Path) -> None:
    progress(f"Fetching {project.name} {project.version}")
    pip: Command = [runner_environment(interpreter) / "bin/python", "-m", "pip"]
    source.parent.mkdir(parents=True, exist_ok=True)
    # Built beside its place and then renamed, so an interrupted fetch leaves no half a project.
    with tempfile.TemporaryDirectory(dir=source.parent) as name:
        scratch = Path(name)
        pin, download, tree = scratch / "pin.txt", scratch / "download", scratch / "tree"
        pin.write_text(f"{project.name}=={project.version} --hash=sha256:{project.sha256}\n")
        check([*pip, "download", "--no-deps", "--no-binary", project.name, "-r", pin, "-d", download])
        (archive,) = download.iterdir()
        tree.mkdir()
        check(["tar", "-xzf", archive, "-C", tree, "--strip-components=1", "--no-same-owner"])
        # An editable install writes these anew.
        for metadata in list(tree.rglob("*.egg-info")):
            shutil.rmtree(metadata)
        commit_all(tree, f"{project.name} {project.version}")
        tree.rename(source)
