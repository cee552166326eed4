"""Has coverage.py say which statements ran, in place of their probes.

It does so for lines that an import hook rewrote and, under `--measure coverage`, for the changed files.
"""

from __future__ import annotations

import ast
import atexit
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, NoReturn

from . import record

if TYPE_CHECKING:
    from .protocol import FilePlan

# The lines of these run later, or not at all, so they say nothing of the statement that holds them.
DEFERRED = (ast.Lambda, ast.GeneratorExp)
# These have no line of their own that runs just when they do.
LINELESS = (
    "Global",
    "Nonlocal",
    "Pass",
    "Try",
    "TryStar",
    "While",
    "FunctionDef",
    "AsyncFunctionDef",
    "ClassDef",
)
# The project's settings must not hide a changed file, nor take the lines away from their tests.
OPTIONS: dict[str, object] = {
    "disable_warnings": [
        "no-data-collected",
        "trace-changed",
        "already-imported",
        "include-ignored",
        "no-ctracer",
    ],
    **{name: [] for name in ("source", "source_pkgs", "source_dirs", "omit", "patch")},
    **dict.fromkeys(("parallel", "relative_files", "branch", "sigterm"), False),
    "dynamic_context": None,
    # `sysmon` reports a line only once, and so for one test.
    "core": "ctrace",
}

# For each traced file, the slot of the statement that each line belongs to.
_slots: dict[str, dict[int, int]] = {}


def _own_nodes(statement: ast.stmt) -> Iterator[ast.AST]:
    """All that a statement's expressions are made of, without its blocks."""
    for part in ast.iter_child_nodes(statement):
        if isinstance(part, (ast.expr, ast.withitem)):
            yield from ast.walk(part)


def _own_lines(statement: ast.stmt) -> range:
    """The lines of a statement, without those of its blocks."""
    if not hasattr(statement, "body") and not hasattr(statement, "cases"):
        return range(statement.lineno, (statement.end_lineno or 0) + 1)
    ends = (getattr(node, "end_lineno", 0) for node in _own_nodes(statement))
    return range(statement.lineno, max([statement.lineno, *ends]) + 1)


def _has_a_line(statement: ast.stmt) -> bool:
    value = getattr(statement, "value", ...)
    is_idle = (isinstance(statement, ast.Expr) and isinstance(value, ast.Constant)) or (
        isinstance(statement, ast.AnnAssign) and value is None
    )
    is_deferred = any(isinstance(node, DEFERRED) for node in _own_nodes(statement))
    is_folded = isinstance(getattr(statement, "test", None), ast.Constant)
    return not (is_idle or is_deferred or is_folded or type(statement).__name__ in LINELESS)


def _traceable(tree: ast.AST, lines: list[bytes]) -> Iterator[ast.stmt]:
    """The statements that have their lines to themselves."""
    statements = [node for node in ast.walk(tree) if isinstance(node, ast.stmt)]
    users = Counter(line for statement in statements for line in _own_lines(statement))
    for statement in statements:
        first_line = b"".join(lines[statement.lineno - 1 : statement.lineno])
        follows_a_header = bool(first_line[: statement.col_offset].strip())
        shares_a_line = follows_a_header or any(users[line] > 1 for line in _own_lines(statement))
        if _has_a_line(statement) and not shares_a_line:
            yield statement


def take_over(tree: ast.AST, path: str, plan: FilePlan) -> FilePlan:
    """Traces the statements that lines can show, and gives the plan without their probes."""
    traceable = _traceable(tree, record.read(path).splitlines())
    by_start = {(statement.lineno, statement.col_offset): statement for statement in traceable}
    slots: dict[int, int] = {}
    probes = []
    for probe in plan["probes"]:
        statement = by_start.get((probe["span"]["line"], probe["span"]["column"]))
        if probe["kind"] == "statement" and statement is not None:
            slots.update(dict.fromkeys(_own_lines(statement), probe["slot"]))
        else:
            probes.append(probe)
    return {**plan, "probes": probes} if trace(path, slots) else plan


def trace(path: str, slots: dict[int, int]) -> bool:
    """Has each line mark its slot. False if coverage.py is missing, in use, or cannot start."""
    if not _slots and not _start():
        return False
    _slots.setdefault(path, {}).update(slots)
    return True


def _start() -> bool:
    try:
        import coverage

        if coverage.Coverage.current() is not None:
            return False
        tracer = coverage.Coverage(data_file=None, config_file=bool(record.plan["traced"]))
        files = record.plan["traced"] or list(record.plan["files"])
        libraries = [name for name in tracer.config.concurrency if name != "multiprocessing"]
        for name, value in {**OPTIONS, "include": files, "concurrency": libraries}.items():
            # Older releases lack some of the options.
            with suppress(coverage.CoverageException):
                tracer.set_option(f"run:{name}", value)  # type: ignore[arg-type]
        tracer.start()
    except Exception:
        return False
    record.emit({"event": "instrument", "name": "coverage.py"})

    def flush() -> None:
        data = tracer.get_data()
        for path, slots in _slots.items():
            for line in slots.keys() & set(data.lines(path) or ()):
                record.hits.map[slots[line]] = 1
        data.erase()

    def flush_and_exit(code: int) -> NoReturn:
        try:
            flush()
        finally:
            leave(code)

    leave = os._exit
    # A forked worker leaves this way, and runs no exit handler.
    vars(os)["_exit"] = flush_and_exit
    record.hits.before_drain.append(flush)
    atexit.register(flush)
    return True
