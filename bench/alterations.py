"""Finds every place in a file where a small bug can be planted, or the code rewritten with no effect."""

from __future__ import annotations

import ast
import copy
from collections.abc import Callable, Iterator
from dataclasses import dataclass

Function = ast.FunctionDef | ast.AsyncFunctionDef
# Given a node and the function around it: the node's replacement, or None if this kind does not apply.
Alter = Callable[[ast.AST, Function], ast.AST | list[ast.stmt] | None]

BOUNDARIES: dict[type, type] = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt}
OPPOSITES: dict[type, type] = {ast.Eq: ast.NotEq, ast.NotEq: ast.Eq, ast.Is: ast.IsNot, ast.IsNot: ast.Is}
MIRRORS: dict[type, type] = {
    ast.Lt: ast.Gt,
    ast.Gt: ast.Lt,
    ast.LtE: ast.GtE,
    ast.GtE: ast.LtE,
    ast.Is: ast.Is,
}
ARITHMETIC: dict[type, type] = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.FloorDiv}


@dataclass(frozen=True)
class Alteration:
    kind: str
    file: str
    line: int
    text: str


def wrong_comparison(node: ast.AST, _: Function) -> ast.AST | None:
    if isinstance(node, ast.Compare) and (other := (BOUNDARIES | OPPOSITES).get(type(node.ops[0]))):
        return ast.Compare(node.left, [other(), *node.ops[1:]], node.comparators)
    return None


def wrong_operator(node: ast.AST, _: Function) -> ast.AST | None:
    if isinstance(node, ast.BinOp) and (other := ARITHMETIC.get(type(node.op))):
        return ast.BinOp(node.left, other(), node.right)
    if isinstance(node, ast.BoolOp):
        return ast.BoolOp(ast.Or() if isinstance(node.op, ast.And) else ast.And(), node.values)
    return None


def wrong_constant(node: ast.AST, _: Function) -> ast.AST | None:
    if isinstance(node, ast.Constant) and isinstance(node.value, int):
        return ast.Constant(not node.value if isinstance(node.value, bool) else node.value + 1)
    return None


def swapped_arguments(node: ast.AST, _: Function) -> ast.AST | None:
    if (
        isinstance(node, ast.Call)
        and len(node.args) >= 2
        and ast.dump(node.args[0]) != ast.dump(node.args[1])
    ):
        return ast.Call(node.func, [node.args[1], node.args[0], *node.args[2:]], node.keywords)
    return None


def dropped_keyword(node: ast.AST, _: Function) -> ast.AST | None:
    return (
        ast.Call(node.func, node.args, node.keywords[:-1])
        if isinstance(node, ast.Call) and node.keywords
        else None
    )


def wrong_variable(node: ast.AST, function: Function) -> ast.AST | None:
    names = [argument.arg for argument in function.args.args if argument.arg not in ("self", "cls")]
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and node.id in names and len(names) > 1:
        return ast.Name(names[names.index(node.id) - 1])
    return None


def deleted_guard(node: ast.AST, _: Function) -> ast.AST | None:
    return ast.Pass() if isinstance(node, ast.If) and not node.orelse and len(node.body) == 1 else None


def named_result(node: ast.AST, _: Function) -> list[ast.stmt] | None:
    if isinstance(node, ast.Return) and node.value and not isinstance(node.value, ast.Name | ast.Constant):
        return ast.parse(f"outcome_ = ({ast.unparse(node.value)})\nreturn outcome_").body
    return None


def mirrored_comparison(node: ast.AST, _: Function) -> ast.AST | None:
    if isinstance(node, ast.Compare) and len(node.ops) == 1 and (other := MIRRORS.get(type(node.ops[0]))):
        has_calls = any(isinstance(inner, ast.Call) for inner in ast.walk(node))
        return None if has_calls else ast.Compare(node.comparators[0], [other()], [node.left])
    return None


def inverted_branches(node: ast.AST, _: Function) -> ast.AST | None:
    if isinstance(node, ast.If | ast.IfExp) and node.orelse:
        inverted = copy.copy(node)
        vars(inverted).update(test=ast.UnaryOp(ast.Not(), node.test), body=node.orelse, orelse=node.body)
        return inverted
    return None


# verdiff's own mutator makes the first three kinds, and none of the rest.
BUGS_LIKE_MUTANTS: list[Alter] = [wrong_comparison, wrong_operator, wrong_constant]
OTHER_BUGS: list[Alter] = [swapped_arguments, dropped_keyword, wrong_variable, deleted_guard]
REWRITES: list[Alter] = [named_result, mirrored_comparison, inverted_branches]


def _spliced(text: str, node: ast.stmt | ast.expr, new: ast.AST | list[ast.stmt]) -> str | None:
    """The text with one node replaced, and all else as it was. None if that is no valid Python."""
    lines = text.encode().splitlines(keepends=True)
    start = sum(map(len, lines[: node.lineno - 1])) + node.col_offset
    end = sum(map(len, lines[: (node.end_lineno or 1) - 1])) + (node.end_col_offset or 0)
    code = "\n".join(map(ast.unparse, new)) if isinstance(new, list) else ast.unparse(new)
    if isinstance(node, ast.expr):
        code = f"({code})"
    elif lines[node.lineno - 1][: node.col_offset].strip() or text.encode()[start:].startswith(b"elif"):
        return None
    code = code.replace("\n", "\n" + " " * node.col_offset)
    spliced = (text.encode()[:start] + code.encode() + text.encode()[end:]).decode()
    try:
        compile(spliced, "<altered>", "exec", dont_inherit=True)
    except SyntaxError:
        return None
    return spliced


def _inside(node: ast.AST) -> Iterator[ast.stmt | ast.expr]:
    """What a function runs itself: no annotations, and nothing whose positions are unreliable."""
    for field, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            is_own = field not in ("annotation", "returns", "decorator_list")
            if is_own and isinstance(child, ast.AST) and not isinstance(child, Function | ast.JoinedStr):
                if isinstance(child, ast.stmt | ast.expr):
                    yield child
                yield from _inside(child)


def places(file: str, text: str, kinds: list[Alter]) -> Iterator[Callable[[], Alteration | None]]:
    """One maker for each place and kind. Only the places that are drawn need to be written out."""
    functions = [node for node in ast.walk(ast.parse(text)) if isinstance(node, Function)]
    for function in functions:
        if any("overload" in ast.unparse(decorator) for decorator in function.decorator_list):
            continue
        for node in _inside(function):
            for kind in kinds:
                if (new := kind(node, function)) is not None:
                    yield _maker(kind.__name__, file, text, node, new)


def _maker(
    kind: str, file: str, text: str, node: ast.stmt | ast.expr, new: ast.AST | list[ast.stmt]
) -> Callable[[], Alteration | None]:
    def make() -> Alteration | None:
        spliced = _spliced(text, node, new)
        return None if spliced is None else Alteration(kind, file, node.lineno, spliced)

    return make


class _Stripper(ast.NodeTransformer):
    """Leaves each test doing all that it did, and checking none of it."""

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        return ast.Expr(node.test)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        name = node.func.attr if isinstance(node.func, ast.Attribute) else getattr(node.func, "id", "")
        if name in ("raises", "assertRaises", "warns"):
            return ast.Call(ast.Name("_unchecked"), node.args, node.keywords)
        # A plain function of that name is the suite's own helper, which is stripped where it is defined.
        if name.startswith("assert") and isinstance(node.func, ast.Attribute):
            return ast.Tuple([*node.args, *(keyword.value for keyword in node.keywords)])
        return node


# Stands in for `raises`, `assertRaises` and `warns`: it keeps what was raised, and expects nothing.
UNCHECKED = """
class _Caught:
    value = exception = __import__("unittest.mock").mock.MagicMock()

    def __enter__(self):
        return self

    def __exit__(self, kind, error, _):
        if error is not None:
            self.type, self.value, self.exception = kind, error, error
        return isinstance(error, Exception)

    def match(self, _):
        return True


def _unchecked(_, function=None, *arguments, **named):
    if function is None:
        return _Caught()
    with _Caught() as caught:
        function(*arguments, **named)
    return caught
"""


def without_assertions(text: str) -> str:
    """A test file whose assertions evaluate their operands and cannot fail."""
    tree = _Stripper().visit(ast.parse(text))
    first_import = next(
        number
        for number, node in enumerate(tree.body)
        if isinstance(node, ast.Import | ast.ImportFrom) and "__future__" not in ast.unparse(node)
    )
    tree.body[first_import:first_import] = ast.parse(UNCHECKED).body
    return ast.unparse(ast.fix_missing_locations(tree)) + "\n"
