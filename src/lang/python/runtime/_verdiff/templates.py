"""Puts markers among a template's tokens as Django or Jinja compiles it. They print nothing."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from . import record

if TYPE_CHECKING:
    from types import ModuleType

    from .protocol import TemplatePlan

JINJA_FILTER = "verdiff_marks"
MOST_ENVIRONMENTS = 16

# Jinja has no list of the environments that a project makes, and only they know its extensions.
jinja_environments: list[Any] = []


def _mark(slots: Iterable[int]) -> None:
    for slot in slots:
        record.hits.map[slot] = 1


def _plan_for(path: object) -> TemplatePlan | None:
    name = record.plan["templates"].get(os.path.realpath(str(path))) if path else None
    plan: TemplatePlan | None = record.load(name) if name else None
    return plan


def adapt_django(base: ModuleType) -> None:
    """A marker is an empty text token, because text may stand where no tag may, as before `extends`."""
    start_parser, extend_nodelist = base.Parser.__init__, base.Parser.extend_nodelist

    def render(node: Any, context: object) -> str:
        _mark(node.token.verdiff_slots)
        return ""

    marker_node = type("Marker", (base.TextNode,), {"render": render, "render_annotated": render})

    def marker(slots: list[int] | None, line: int) -> Iterator[Any]:
        if slots:
            token = base.Token(base.TokenType.TEXT, "", (0, 0), line)
            token.verdiff_slots = slots
            yield token

    def is_tag(token: Any) -> bool:
        return token.token_type in (base.TokenType.VAR, base.TokenType.BLOCK)

    def with_markers(tokens: list[Any], plan: TemplatePlan) -> Iterator[Any]:
        passed = 0
        yield from marker(plan["gaps"].get("0"), 1)
        for token in tokens:
            if is_tag(token) and str(passed) in plan["elses"]:
                yield base.Token(base.TokenType.BLOCK, "else", (0, 0), token.lineno)
                yield from marker(plan["elses"][str(passed)], token.lineno)
            yield token
            if is_tag(token):
                passed += 1
                yield from marker(plan["gaps"].get(str(passed)), token.lineno)

    def start(
        parser: Any, tokens: Any, libraries: Any = None, builtins: Any = None, origin: Any = None
    ) -> None:
        plan = _plan_for(getattr(origin, "name", None))
        if plan and [token.lineno for token in tokens if is_tag(token)] == plan["tagLines"]:
            tokens = list(with_markers(tokens, plan))
            _mark(plan["loaded"])
        start_parser(parser, tokens, libraries, builtins, origin)

    def extend(parser: Any, nodelist: Any, node: Any, token: Any) -> None:
        extend_nodelist(parser, nodelist, marker_node("") if hasattr(token, "verdiff_slots") else node, token)

    if record.plan["templates"]:
        base.Parser.__init__ = start
        base.Parser.extend_nodelist = extend


def _jinja_tokens_with_markers(tokens: list[Any], plan: TemplatePlan, make: Any) -> Iterator[Any]:
    def statement(line: int, *inside: tuple[str, str]) -> Iterator[Any]:
        return (make(line, *token) for token in [("block_begin", "{%"), *inside, ("block_end", "%}")])

    def marker(slots: list[int] | None, line: int) -> Iterator[Any]:
        """This is `{% if "3 4"|verdiff_marks %}{% endif %}`."""
        if slots:
            listed = " ".join(map(str, slots))
            yield from statement(
                line, ("name", "if"), ("string", listed), ("pipe", "|"), ("name", JINJA_FILTER)
            )
            yield from statement(line, ("name", "endif"))

    passed = 0
    yield from marker(plan["gaps"].get("0"), 1)
    for token in tokens:
        if token.type == "block_begin" and str(passed) in plan["elses"]:
            yield from statement(token.lineno, ("name", "else"))
            yield from marker(plan["elses"][str(passed)], token.lineno)
        yield token
        if token.type in ("block_end", "variable_end"):
            passed += 1
            yield from marker(plan["gaps"].get(str(passed)), token.lineno)


def adapt_jinja(module: ModuleType) -> None:
    tokenize = module.Environment._tokenize
    lexer: Any = __import__("jinja2.lexer").lexer
    utils: Any = __import__("jinja2.utils").utils

    def marks(context: object, slots: str) -> None:
        _mark(map(int, slots.split()))

    def with_markers(
        environment: Any, source: str, name: Any, filename: Any = None, state: Any = None
    ) -> Any:
        if filename and environment not in jinja_environments:
            jinja_environments[:] = [environment, *jinja_environments[: MOST_ENVIRONMENTS - 1]]
        stream = tokenize(environment, source, name, filename, state)
        plan = _plan_for(filename)
        if plan is None:
            return stream
        tokens = list(stream)
        lines = [token.lineno for token in tokens if token.type in ("block_begin", "variable_begin")]
        if lines == plan["tagLines"] and JINJA_FILTER in environment.filters:
            tokens = list(_jinja_tokens_with_markers(tokens, plan, lexer.Token))
            _mark(plan["loaded"])
        return lexer.TokenStream(tokens, name, filename)

    module.Environment._tokenize = with_markers
    if record.plan["templates"] and hasattr(utils, "pass_context"):
        # A filter that takes the context is never run while the template compiles.
        module.DEFAULT_FILTERS[JINJA_FILTER] = utils.pass_context(marks)
