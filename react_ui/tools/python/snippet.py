"""Makes model-written Python ready for the sandbox, and works out what its result should be."""

import ast
import re
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass

from react_ui.tools.python.gaps import FillGaps, refuse_differences

RESULT = "_"  # takes the value of a closing expression, as at Python's prompt

_MUTATORS = ("add", "append", "extend", "insert", "remove", "reverse", "sort", "update")


@dataclass(frozen=True)
class Snippet:
    code: str
    written: Mapping[int, tuple[int, str]]  # for a line of `code`, the model's line and its number
    ends_in_expression: bool = False
    assigned: tuple[str, ...] = ()  # the variables to report if nothing is printed
    doubtful_power: bool = False  # it holds something like 2^3, which runs but is not 8


def prepare(code: str) -> Snippet:
    """Raises ToolError for code that would run, but not as it does in Python."""
    code = re.sub(r"\r\n?", "\n", code)
    if fenced := re.fullmatch(r"```\w*\n(.*)```", code.strip(), re.DOTALL):
        code = fenced[1]
    code = textwrap.dedent(code).strip()
    lines = {number: (number, line) for number, line in enumerate(code.split("\n"), start=1)}
    try:
        return _adapted(ast.parse(code), lines)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return Snippet(code, lines)  # the sandbox reads newer syntax, and words the error


def _adapted(tree: ast.Module, lines: Mapping[int, tuple[int, str]]) -> Snippet:
    refuse_differences(tree)
    last = tree.body[-1] if tree.body else ast.Pass()
    assigned, doubtful_power = _assigned_by(last), any(map(_looks_like_a_power, ast.walk(tree)))
    value = last.value if isinstance(last, ast.Expr | ast.Return) else None
    if value:
        tree.body[-1] = ast.copy_location(ast.Assign([ast.Name(RESULT)], value), last)
    code = ast.unparse(FillGaps().visit(tree))
    pairs = zip(_statements(ast.parse(code)), _statements(tree), strict=True)
    written = {new.lineno: lines[old.lineno] for new, old in pairs}
    return Snippet(code, written, value is not None, assigned, doubtful_power)


def _statements(tree: ast.Module) -> list[ast.stmt]:
    return [node for node in ast.walk(tree) if isinstance(node, ast.stmt)]


def _looks_like_a_power(node: ast.AST) -> bool:
    return (
        isinstance(node, ast.BinOp)
        and isinstance(node.op, ast.BitXor)
        and isinstance(node.right, ast.Constant | ast.BinOp)
    )


def _assigned_by(statement: ast.stmt) -> tuple[str, ...]:
    """The variables that a statement sets or changes last, looking inside loops and branches."""
    match statement:
        case ast.Assign(targets=[target, *_]) | ast.AugAssign(target) | ast.AnnAssign(target):
            return _names_in(target)
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), method))) if method in _MUTATORS:
            return (name,)
        case ast.For() | ast.While() | ast.If() | ast.With() | ast.Try():
            return next(filter(None, map(_assigned_by, reversed(statement.body))), ())
    return ()


def _names_in(target: ast.expr) -> tuple[str, ...]:
    match target:
        case ast.Name(name):
            return (name,)
        case ast.Tuple(parts) | ast.List(parts):
            return tuple(name for part in parts for name in _names_in(part))
        case ast.Subscript(inner) | ast.Starred(inner):
            return _names_in(inner)
    return ()
