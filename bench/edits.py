"""Describes a change to one function of a project, and writes it as a diff."""

from __future__ import annotations

import ast
import difflib
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from processes import ScriptError


@dataclass(frozen=True)
class Edit(ABC):
    """A change inside `function`, named as in `Class.method`. It keeps the number of lines."""

    file: str
    function: str

    @abstractmethod
    def rewrite(self, lines: list[str], function: ast.stmt) -> None:
        """Makes the change in the file's lines."""

    def versions(self, source: Path) -> tuple[list[str], list[str]]:
        """The file's lines before and after the edit."""
        text = (source / self.file).read_text(encoding="utf-8")
        body = ast.parse(text).body
        for name in self.function.split("."):
            found = [
                node
                for node in body
                if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name == name
            ]
            if not found:
                raise ScriptError(f"{self.file} does not define {self.function}")
            body = found[-1].body
        before = text.splitlines(keepends=True)
        after = before.copy()
        self.rewrite(after, found[-1])
        return before, after

    def changed_lines(self, source: Path) -> list[int]:
        """The numbers of the lines that differ."""
        pairs = zip(*self.versions(source), strict=True)
        return [number for number, (old, new) in enumerate(pairs, 1) if old != new]

    def diff(self, source: Path) -> str:
        """The edit as a git diff."""
        return git_diff(self.file, *self.versions(source))

    def apply(self, source: Path) -> None:
        """Writes the edit into a tree."""
        (source / self.file).write_text("".join(self.versions(source)[1]), encoding="utf-8")


@dataclass(frozen=True)
class Replace(Edit):
    """Replaces `old`, which must be on exactly one line of the function, with `new`."""

    old: str
    new: str

    def rewrite(self, lines: list[str], function: ast.stmt) -> None:
        span = range(function.lineno - 1, function.end_lineno or function.lineno)
        found = [index for index in span if self.old in lines[index]]
        if len(found) != 1:
            raise ScriptError(f"{self.function} has {self.old!r} on {len(found)} lines, not on one")
        lines[found[0]] = lines[found[0]].replace(self.old, self.new)


@dataclass(frozen=True)
class Rename(Edit):
    """Gives local variables new names, which changes many lines and no behaviour."""

    names: Mapping[str, str]

    def rewrite(self, lines: list[str], function: ast.stmt) -> None:
        uses = [node for node in ast.walk(function) if isinstance(node, ast.Name)]
        if taken := {use.id for use in uses} & set(self.names.values()):
            raise ScriptError(f"{self.function} already uses {', '.join(sorted(taken))}")
        # Right to left, so that the columns still to come stay true. They count bytes.
        for use in sorted(uses, key=lambda use: -use.col_offset):
            if use.id in self.names:
                line = bytearray(lines[use.lineno - 1].encode())
                line[use.col_offset : use.end_col_offset] = self.names[use.id].encode()
                lines[use.lineno - 1] = line.decode()


def git_diff(file: str, before: list[str], after: list[str]) -> str:
    """One file's part of a git diff."""
    hunks = difflib.unified_diff(before, after, f"a/{file}", f"b/{file}")
    return f"diff --git a/{file} b/{file}\n" + "".join(hunks)
