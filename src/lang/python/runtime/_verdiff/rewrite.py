"""Puts probes and mutants into a module's syntax tree, at the positions that the plan names.

A site whose position holds no node gets no probe, and so is never hit.
"""

from __future__ import annotations

import ast
from importlib.util import decode_source

from . import notes, record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeVar

    from .protocol import FilePlan, Probe, Span

    Node = TypeVar("Node", bound=ast.AST)
    Position = tuple[int, ...]

DEFINITIONS = (ast.Module, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
BLOCKS = ("body", "orelse", "finalbody")
LOAD, STORE = ast.Load(), ast.Store()
# A mutant with no text of its own alters a value.
ALTERED = "__import__('_verdiff.values').values.altered"
WATCH = "__import__('_verdiff.calls.wrappers').calls.wrappers.watch"
SAME = "lambda value: value"
OPERAND_KINDS = ("truthy", "falsy", "notFalse", "notTrue")
# These evaluate something themselves, and so can crash.
WATCHED = (
    *(
        "Expr",
        "Assign",
        "AugAssign",
        "AnnAssign",
        "Return",
        "Raise",
        "Assert",
        "Delete",
        "Import",
        "ImportFrom",
    ),
    *("If", "While", "For", "AsyncFor", "With", "AsyncWith", "Match"),
)
# The compiler refuses more than 20 nested blocks, and keeps some for itself.
MOST_BLOCKS = 18
# What stands in for `notes` in an interpreter without the instruments.
UNNOTED = "lambda value, *_: value"
NO_NOTES = f"type('', (), dict(operand={UNNOTED}, raising={UNNOTED}, catching={UNNOTED}, CRASHES=()))"


def is_text_of(source: str | bytes, path: str) -> bool:
    try:
        on_disk = record.read(path)
    except OSError:
        return False
    if isinstance(source, bytes):
        return source.rstrip() == on_disk.rstrip()
    return source.rstrip().splitlines() == decode_source(on_disk).rstrip().splitlines()


def _start(node: ast.AST) -> Position:
    return (getattr(node, "lineno", 0), getattr(node, "col_offset", 0))


def _span(node: ast.AST) -> Position:
    return (*_start(node), getattr(node, "end_lineno", 0), getattr(node, "end_col_offset", 0))


def _planned_start(span: Span) -> Position:
    return (span["line"], span["column"])


def _planned_span(span: Span) -> Position:
    return (span["line"], span["column"], span["endLine"], span["endColumn"])


def _at(node: ast.AST) -> dict[str, Any]:
    """Where a probe for the node claims to be: on its first line, so that tracers see no new one."""
    line, column = _start((getattr(node, "decorator_list", None) or [node])[0])
    return {"lineno": line or 1, "col_offset": column, "end_lineno": line or 1, "end_col_offset": column}


def _placed(new: Node, at: dict[str, Any]) -> Node:
    for node in ast.walk(new):
        for name, value in at.items():
            setattr(node, name, value)
    return new


def _parsed(expression: str, at: dict[str, Any]) -> ast.expr:
    return _placed(ast.parse(f"({expression})", mode="eval").body, at)


def _slot(slot: int, context: ast.expr_context, at: dict[str, Any]) -> ast.Subscript:
    return ast.Subscript(ast.Name(record.MAP_NAME, LOAD, **at), ast.Constant(slot, **at), context, **at)


def _mark_statement(slot: int, at: dict[str, Any]) -> ast.stmt:
    return ast.Assign([_slot(slot, STORE, at)], ast.Constant(1, **at), **at)


def _mark(slot: int, at: dict[str, Any]) -> ast.expr:
    """An expression that marks the slot and is None."""
    store = ast.Attribute(ast.Name(record.MAP_NAME, LOAD, **at), "__setitem__", LOAD, **at)
    return ast.Call(store, [ast.Constant(slot, **at), ast.Constant(1, **at)], [], **at)


def _note(function: str, value: ast.expr, facts: tuple[object, ...], at: dict[str, Any]) -> ast.expr:
    """An expression that shows a value to a function of `notes`, and has that value."""
    return ast.Call(
        _parsed(f"{notes.NAME}.{function}", at),
        [value, *(_parsed(repr(fact), at) for fact in facts)],
        [],
        **at,
    )


def _blocks_of(statement: ast.stmt) -> int:
    """The most blocks that the compiler opens for a statement, apart from those of the statements in it."""
    if isinstance(statement, (ast.With, ast.AsyncWith)):
        return len(statement.items)
    if hasattr(statement, "handlers"):
        return 3
    return int(isinstance(statement, (ast.For, ast.AsyncFor, ast.While)))


class Watch:
    """The slots that say how a statement, and so each of its parts, ended."""

    def __init__(self) -> None:
        self.completed: list[int] = []
        self.crashed: list[int] = []
        # The `completed` slots of the `elif` arms that follow, which have no `try` of their own.
        self.later_arms: list[int] = []

    def take(self, probes: dict[str, int]) -> None:
        if "completed" in probes and "crashed" in probes:
            self.completed.append(probes["completed"])
            self.crashed.append(probes["crashed"])

    def mark_completion(self, node: ast.stmt) -> None:
        """Marks the slots where the statement has done its work, and control does not get to its end."""
        at = _at(node)
        if isinstance(node, ast.Return) and node.value:
            marks = [_mark(slot, at) for slot in self.completed]
            node.value = ast.Subscript(
                ast.Tuple([node.value, *marks], LOAD, **at), ast.Constant(0, **at), LOAD, **at
            )
        elif isinstance(node, ast.Raise) and node.exc:
            node.exc = _note("raising", node.exc, (tuple(self.completed),), at)
        elif isinstance(node, ast.Raise):
            self.crashed = []
        blocks = [getattr(node, field) for field in ("body", "orelse") if hasattr(node, field)]
        for block in blocks + [case.body for case in getattr(node, "cases", ())]:
            block[:0] = [_mark_statement(slot, _at(block[0]) if block else at) for slot in self.completed]

    def around(self, node: ast.stmt) -> ast.stmt:
        """Puts the statement into a `try`. A bare `raise` adds nothing to the traceback."""
        at = _at(node)
        settled = (*self.completed, *self.later_arms)
        on_crash = ast.Expr(_parsed(f"{notes.NAME}.raised({settled}, {tuple(self.crashed)})", at), **at)
        on_error = [_mark_statement(slot, at) for slot in settled]
        handlers = [
            ast.ExceptHandler(_parsed(f"{notes.NAME}.CRASHES", at), None, [on_crash, ast.Raise(**at)], **at),
            ast.ExceptHandler(None, None, [*on_error, ast.Raise(**at)], **at),
        ]
        return ast.Try([node], handlers, [_mark_statement(slot, at) for slot in self.completed], [], **at)


def _must_stay_first(statement: ast.stmt, index: int) -> bool:
    if isinstance(statement, ast.ImportFrom):
        return statement.module == "__future__"
    value = statement.value if isinstance(statement, ast.Expr) else None
    return index == 0 and isinstance(value, ast.Constant) and isinstance(value.value, str)


class Rewriter:
    def __init__(self, plan: FilePlan) -> None:
        self.load = 0
        self.statements: dict[Position, int] = {}
        self.missed_cases: dict[Position, int] = {}
        self.parts: dict[Position, dict[str, int]] = {}
        self.handlers: dict[Position, Probe] = {}
        self.endings: dict[Position, dict[str, int]] = {}
        self.watch = Watch()
        # The blocks around the statement under way, and the most that are nested inside it so far.
        self.depth = self.height = 0
        for probe in plan["probes"]:
            start = _planned_start(probe["span"])
            if probe["kind"] == "load":
                self.load = probe["slot"]
            elif probe["kind"] == "statement":
                self.statements[start] = probe["slot"]
            elif probe["kind"] == "caseMissed":
                self.missed_cases[start] = probe["slot"]
            elif probe["kind"] == "caughtNew":
                self.handlers[start] = probe
            elif _planned_span(probe["span"]) == start * 2:
                # Only a statement's site is empty.
                self.endings.setdefault(start, {})[probe["kind"]] = probe["slot"]
            else:
                self.parts.setdefault(_planned_span(probe["span"]), {})[probe["kind"]] = probe["slot"]
        # The slot and the text of each mutant at a span.
        self.wrong_statements: dict[Position, list[tuple[int, Any]]] = {}
        self.wrong_expressions: dict[Position, list[tuple[int, str | None]]] = {}
        for mutant in plan["mutants"]:
            wrong = self.wrong_statements if mutant["isStatement"] else self.wrong_expressions
            wrong.setdefault(_planned_span(mutant["span"]), []).append((mutant["slot"], mutant["text"]))
        self.lines = {line for line, *_ in (*self.parts, *self.wrong_statements, *self.wrong_expressions)}

    def block(self, owner: ast.AST, body: list[ast.stmt]) -> list[ast.stmt]:
        first = 0
        if isinstance(owner, DEFINITIONS):
            while first < len(body) and _must_stay_first(body[first], first):
                first += 1
        result = body[:first] + self.opening(owner, body[min(first, len(body) - 1)] if body else owner)
        is_elif = isinstance(owner, ast.If) and body is owner.orelse and [*map(type, body)] == [ast.If]
        for index, statement in enumerate(body):
            if slot := self.statements.pop(_start(statement), 0):
                result.append(_mark_statement(slot, _at(statement)))
            if index >= first:
                result.append(self.statement(statement, is_elif=is_elif))
        return result

    def opening(self, owner: ast.AST, first: ast.AST) -> list[ast.stmt]:
        if isinstance(owner, ast.ClassDef):
            # A metaclass's namespace must not be asked for the name.
            return [ast.Global([record.MAP_NAME, notes.NAME], **_at(first))]
        if not isinstance(owner, ast.Module):
            return []
        # An interpreter without the instruments, such as `python -S`, may load this bytecode.
        spare = f"bytearray({record.plan['slots']})"
        fallback = f"vars(__import__('builtins')).update({record.MAP_NAME}={spare}, {notes.NAME}={NO_NOTES})"
        guard = f"try: {record.MAP_NAME}\nexcept NameError: {fallback}"
        opening = [_placed(ast.parse(guard).body[0], _at(first))]
        return [*opening, _mark_statement(self.load, _at(first))] if self.load else opening

    def watched(self, node: ast.stmt, *, is_elif: bool) -> ast.stmt:
        """Probes what is inside a statement, and then how the statement ends."""
        outer, beside, blocks = self.watch, self.height, _blocks_of(node)
        watch = self.watch = Watch()
        watch.take(self.endings.pop(_start(node), {}))
        self.depth, self.height = self.depth + blocks, 0
        self.inside(node, bool(self.lines) and self.has_parts(node))
        self.watch, self.depth, height = outer, self.depth - blocks, self.height + blocks

        if watch.completed and type(node).__name__ in WATCHED:
            watch.mark_completion(node)
        if is_elif:
            outer.later_arms += watch.completed + watch.later_arms
            outer.crashed += watch.crashed
        elif watch.crashed and type(node).__name__ in WATCHED and self.depth + height + 2 <= MOST_BLOCKS:
            node, height = watch.around(node), max(height + 1, 2)
        self.height = max(beside, height)
        return node

    def statement(self, node: ast.stmt, *, is_elif: bool) -> ast.stmt:
        span, at = _span(node), _at(node)
        node = self.watched(node, is_elif=is_elif)
        for slot, text in self.wrong_statements.pop(span, ()):
            node = ast.If(_slot(slot, LOAD, at), [_placed(ast.parse(text).body[0], at)], [node], **at)
        return node

    def has_parts(self, node: ast.stmt) -> bool:
        return not self.lines.isdisjoint(range(_at(node)["lineno"], (_span(node)[2] or 0) + 1))

    def inside(self, node: ast.AST, has_parts: bool) -> None:
        for field in node._fields if has_parts else (*BLOCKS, "handlers", "cases"):
            value = getattr(node, field, None)
            if not isinstance(value, list):
                if isinstance(value, ast.AST):
                    setattr(node, field, self.child(value, has_parts))
            elif field in BLOCKS:
                setattr(node, field, self.block(node, value) if value or field == "body" else value)
            elif field == "cases":
                setattr(node, field, [new for case in value for new in self.case(case, has_parts)])
            else:
                value[:] = [
                    self.child(item, has_parts) if isinstance(item, ast.AST) else item for item in value
                ]

    def case(self, case: Any, has_parts: bool) -> list[ast.AST]:
        self.inside(case, has_parts)
        slot = self.missed_cases.pop(_start(case.pattern), 0)
        if not slot:
            return [case]
        at = _at(case.pattern)
        anything = vars(ast)["MatchAs"](**at)
        return [case, type(case)(anything, _mark(slot, at), [ast.Pass(**at)])]

    def child(self, node: ast.AST, has_parts: bool) -> ast.AST:
        if not isinstance(node, ast.expr):
            self.inside(node, has_parts)
            if isinstance(node, ast.ExceptHandler) and (probe := self.handlers.pop(_start(node), None)):
                caught = node.type or _parsed("BaseException", _at(node))
                node.type = _note("catching", caught, (tuple(probe["known"]), probe["slot"]), _at(node))
            return node
        span, at = _span(node), _at(node)
        probes = self.parts.pop(span, {})
        self.watch.take(probes)
        mutants = self.wrong_expressions.pop(span, ())
        self.inside(node, has_parts)
        for slot, text in mutants:
            if text is None:
                chosen = ast.IfExp(_slot(slot, LOAD, at), _parsed(ALTERED, at), _parsed(SAME, at), **at)
                node = ast.Call(chosen, [node], [], **at)
            else:
                node = ast.IfExp(_slot(slot, LOAD, at), _parsed(text, at), node, **at)
        for kind in OPERAND_KINDS:
            if kind in probes:
                node = _note("operand", node, (kind, probes[kind]), at)
        if "ifTrue" in probes or "ifFalse" in probes:
            true, false = (
                _mark(probes[way], at) if way in probes else ast.Constant(None, **at)
                for way in ("ifTrue", "ifFalse")
            )
            node = ast.IfExp(node, ast.UnaryOp(ast.Not(), true, **at), false, **at)
        if "part" in probes:
            node = ast.BoolOp(ast.Or(), [_mark(probes["part"], at), node], **at)
        return node


def _record_calls(owner: ast.AST, prefix: str, numbers: dict[str, int]) -> None:
    """Gives each listed function an innermost decorator, which sees the calls as the function itself does."""
    for node in ast.iter_child_nodes(owner):
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            name = prefix + node.name
            if name in numbers and not isinstance(node, ast.ClassDef):
                node.decorator_list.append(_parsed(f"{WATCH}({numbers[name]})", _at(node)))
            _record_calls(node, f"{name}.", numbers)
        elif not isinstance(node, ast.expr):
            _record_calls(node, prefix, numbers)


def instrument(tree: object, plan: FilePlan) -> None:
    # A hook may compile one tree twice.
    if isinstance(tree, ast.Module) and not hasattr(tree, record.MAP_NAME):
        setattr(tree, record.MAP_NAME, True)
        tree.body = Rewriter(plan).block(tree, tree.body)
        if plan["recorded"]:
            _record_calls(tree, "", plan["recorded"])
