"""Compiles only those tests of a file that have probes, and takes the rest from pytest's own bytecode.

Rewriting a large file's assertions takes longer than running its tests, and most files have a probe or two.
That bytecode is set aside under another name, so if anything here fails, pytest compiles the file whole.
"""

from __future__ import annotations

import ast
import os
from collections.abc import Iterator
from importlib.util import source_hash
from pathlib import Path
from types import CodeType
from typing import Any

from . import record

SET_ASIDE = ".unprobed"
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def _first_line(function: ast.FunctionDef | ast.AsyncFunctionDef) -> int:
    return function.decorator_list[0].lineno if function.decorator_list else function.lineno


def _prune(body: list[ast.stmt], lines: set[int]) -> Iterator[ast.FunctionDef | ast.AsyncFunctionDef]:
    """Empties each function that has none of the lines, and gives the others."""
    for statement in body:
        if isinstance(statement, ast.ClassDef):
            yield from _prune(statement.body, lines)
        elif not isinstance(statement, FUNCTIONS):
            continue
        elif lines.isdisjoint(range(statement.lineno + 1, (statement.end_lineno or 0) + 1)):
            statement.body = [ast.copy_location(ast.Pass(), statement.body[0])]
        else:
            yield statement


def _inner(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _inner(constant)


def _grafted(code: CodeType, new: dict[tuple[str, int], CodeType]) -> CodeType:
    """Takes from `new` what it uses."""
    if (own := new.pop((code.co_name, code.co_firstlineno), None)) is not None:
        return own
    parts = (_grafted(part, new) if isinstance(part, CodeType) else part for part in code.co_consts)
    return code.replace(co_consts=tuple(parts))


def _with_probes(pytests: Any, path: Path, config: object) -> CodeType | None:
    kept = pytests.get_cache_dir(path) / f"{path.stem}{pytests.PYC_TAIL}{SET_ASIDE}"
    plan = record.load(record.plan["files"][str(path)])
    whole = pytests._read_pyc(path, kept)
    if whole is None or whole.co_filename != str(path) or plan["mutants"] or plan["recorded"]:
        return None
    source, lines = path.read_bytes(), {probe["span"]["line"] for probe in plan["probes"]}
    tree = ast.parse(source, str(path))
    functions = list(_prune(tree.body, lines))
    for function in functions:
        lines.difference_update(range(function.body[0].lineno, (function.end_lineno or 0) + 1))
    if lines:
        return None
    pytests.rewrite_asserts(tree, source, str(path), config)
    wanted = {(function.name, _first_line(function)) for function in functions}
    compiled = _inner(compile(tree, str(path), "exec", dont_inherit=True))
    new = {(code.co_name, code.co_firstlineno): code for code in compiled}
    new = {place: new[place] for place in wanted}
    grafted = _grafted(whole, new)
    return None if new else grafted


def adapt(pytests: Any) -> None:
    """`pytests` is pytest's module that rewrites assertions."""
    rewrite_whole = pytests._rewrite_test
    # Later releases know a source by its hash, and earlier ones by its time and size.
    is_hashed = "source_hash" in rewrite_whole.__code__.co_names

    def rewrite(path: Path, config: object) -> Any:
        try:
            code = _with_probes(pytests, path, config) if str(path) in record.plan["files"] else None
        except Exception:
            code = None
        if code is None:
            return rewrite_whole(path, config)
        return (source_hash(path.read_bytes()) if is_hashed else os.stat(path)), code

    pytests._rewrite_test = rewrite
