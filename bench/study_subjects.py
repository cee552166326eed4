"""The projects of `study.py`, each as a scratch copy in which bugs are planted."""

from __future__ import annotations

import json
import os
import re
import shutil
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import ClassVar

import alterations
import real_js_projects
from alterations import Alter, Alteration
from environments import BENCH, find_interpreter
from processes import check, git, run
from projects import DIFF_COVER, Release
from workspaces import install

Maker = Callable[[], Alteration | None]

# Each with the folder of its package. Each suite takes about a second, so hundreds of runs are cheap.
RELEASES = {
    Release(
        "itsdangerous",
        "2.2.0",
        "e0050c0b7da1eea53ffaf149c0cfbb5c6e2e2b69c4bef22c81fa6eb73e5f6173",
        ("freezegun==1.5.5",),
    ): "src/itsdangerous",
    Release(
        "parse",
        "1.22.4",
        "706d458feed5a81b02768d3156e8070baf6cee7d150a3a3c0cd43101a875c3b5",
        ("pytest-cov==7.1.0",),
    ): "parse",
    Release(
        "schema",
        "0.7.8",
        "e86cc08edd6fe6e2522648f4e47e3a31920a76e82cce8937535422e310862ab5",
        ("mock==5.2.0",),
    ): "schema",
    Release(
        "isodate", "0.7.2", "4cd1aa0f43ca76f4a6c6c0292a85f40b35ec2e43e315b59f06e6d32171a953e6"
    ): "src/isodate",
}
NAMES = [*(release.name for release in RELEASES), "ufo"]


@dataclass(frozen=True)
class Subject(ABC):
    name: str
    package: str
    folder: Path
    env: dict[str, str]

    # A planted bug may loop for ever, or eat memory as it does.
    test_command: ClassVar[str]
    stop_early: ClassVar[str]
    seconds: ClassVar[int]

    def files(self, pattern: str) -> list[str]:
        return sorted(
            str(path.relative_to(self.folder)) for path in (self.folder / self.package).rglob(pattern)
        )

    def succeeds(self, *command: str) -> bool:
        limited = ["timeout", "--signal=KILL", str(self.seconds), *command]
        return run(limited, self.folder, self.env).exit_code == 0

    def passes_its_suite(self) -> bool:
        return self.succeeds(*self.test_command.split(), *self.stop_early.split())

    @abstractmethod
    def places(self, kinds: list[Alter]) -> Iterator[Maker]:
        """One maker for each place and kind."""


class PythonSubject(Subject):
    """The copy is imported ahead of the editable install."""

    test_command = "prlimit --as=2000000000 python -m pytest"
    stop_early = "-x -p no:cacheprovider"
    seconds = 20

    @classmethod
    def prepare(cls, release: Release, python: str, folder: Path) -> PythonSubject:
        source, env = install(release, find_interpreter(python), DIFF_COVER)
        shutil.copytree(source, folder, ignore=shutil.ignore_patterns("__pycache__"))
        package = RELEASES[release]
        env |= {"PYTHONPATH": str((folder / package).parent)}
        check(["python", "-m", "pytest"], folder, env)
        # An altered file can have its original's size and time, so only the tests keep their bytecode.
        shutil.rmtree(folder / package / "__pycache__")
        return cls(release.name, package, folder, env | {"PYTHONDONTWRITEBYTECODE": "1"})

    def places(self, kinds: list[Alter]) -> Iterator[Maker]:
        for file in self.files("*.py"):
            yield from alterations.places(file, (self.folder / file).read_text(), kinds)

    def is_covered(self) -> bool:
        """Whether diff-cover passes the uncommitted change."""
        with tempfile.TemporaryDirectory() as scratch:
            data, xml = f"--data-file={scratch}/data", f"{scratch}/coverage.xml"
            tests = ("-m", "pytest", "-o", "addopts=", "-p", "no:cacheprovider")
            return (
                self.succeeds("coverage", "run", data, f"--source={self.package}", *tests)
                and self.succeeds("coverage", "xml", data, "-o", xml)
                and self.succeeds("diff-cover", xml, "--compare-branch=HEAD", "--fail-under=100")
            )

    def strip(self) -> None:
        """Takes the assertions out of the suite."""
        for path in self.folder.rglob("test_*.py"):
            path.write_text(alterations.without_assertions(path.read_text()))
        # A doctest is all assertion, so it goes whole.
        for path in self.folder.glob("pyproject.toml"):
            path.write_text(re.sub(r" ?--doctest-[\w=.]+", "", path.read_text()))
        git(self.folder, "commit", "--quiet", "--all", "--message", "Strip the assertions")
        check(["python", "-m", "pytest", "-p", "no:cacheprovider"], self.folder, self.env)


class TypeScriptSubject(Subject):
    test_command = "node_modules/.bin/vitest run"
    stop_early = "--bail=1"
    seconds = 40

    @classmethod
    def prepare(cls, name: str, mirror: str, folder: Path) -> TypeScriptSubject:
        project = real_js_projects.PROJECTS[name]
        with_parser = replace(project, packages=(*project.packages, "typescript@5.9.3"))
        shutil.copytree(real_js_projects.prepare(name, with_parser, mirror), folder, symlinks=True)
        check(cls.test_command.split(), folder)
        return cls(name, "src", folder, dict(os.environ))

    def places(self, kinds: list[Alter]) -> Iterator[Maker]:
        def altered(file: str, kind: str, line: int, start: int, end: int, text: str) -> Alteration:
            before = (self.folder / file).read_bytes()
            return Alteration(kind, file, line, before[:start].decode() + text + before[end:].decode())

        for file in self.files("*.ts"):
            for place in json.loads(check(["node", BENCH / "alterations.js", file], self.folder).stdout):
                if place["kind"] in (kind.__name__ for kind in kinds):
                    yield partial(altered, file, **place)


def prepare(name: str, python: str, mirror: str, folder: Path) -> Subject:
    """Makes the scratch copy at `folder`."""
    for release in RELEASES:
        if release.name == name:
            return PythonSubject.prepare(release, python, folder)
    return TypeScriptSubject.prepare(name, mirror, folder)
