"""Adapts model-written Python to the sandbox by edits that leave each line where it was."""

import ast
import itertools
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

RESULT = "_"  # takes the value of a closing expression, as at Python's prompt

_Edit = tuple[int, int, int, str]  # line, column, bytes to drop, text to put there


@dataclass(frozen=True)
class Snippet:
    lines: tuple[str, ...]  # as the model wrote them, for error messages
    code: str
    ends_in_expression: bool = False
    assigned: tuple[str, ...] = ()  # the variables to report if nothing is printed


def prepare(code: str) -> Snippet:
    code = textwrap.dedent(code.replace("\r\n", "\n").replace("\r", "\n")).strip()
    lines = tuple(code.split("\n"))
    try:
        tree = ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return Snippet(lines, code)  # the sandbox reads newer syntax, and words the error
    edits = [edit for node in ast.walk(tree) for edit in _gap_edits(node)]
    last = tree.body[-1] if tree.body else None
    if isinstance(last, ast.Expr):
        opening, closing = _around(last, f"{RESULT} = (", ")")
        edits = [opening, *edits, closing]
    assigned = next(filter(None, map(_assigned_by, reversed(tree.body))), ())
    return Snippet(lines, _edited(lines, edits), isinstance(last, ast.Expr), assigned)


def _gap_edits(node: ast.AST) -> Iterator[_Edit]:
    match node:
        case ast.GeneratorExp():  # the sandbox makes a list of it, which next() would refuse
            yield from _around(node, "(_iterator", ")")
        case ast.Delete(targets=[ast.Subscript(value=owner, slice=key) as target]):
            if node.lineno == node.end_lineno and not isinstance(key, ast.Slice):
                width = (target.end_col_offset or 0) - node.col_offset
                popped = f"({ast.unparse(owner)}).pop(({ast.unparse(key)}))"
                yield node.lineno, node.col_offset, width, popped


def _around(node: ast.expr | ast.stmt, before: str, after: str) -> tuple[_Edit, _Edit]:
    assert node.end_lineno is not None and node.end_col_offset is not None
    return (
        (node.lineno, node.col_offset, 0, before),
        (node.end_lineno, node.end_col_offset, 0, after),
    )


def _edited(lines: tuple[str, ...], edits: list[_Edit]) -> str:
    source = "\n".join(lines).encode()  # ast counts columns in bytes
    starts = [0, 0, *itertools.accumulate(len(line.encode()) + 1 for line in lines)]
    parts, done = [], 0
    for line, column, dropped, text in sorted(edits, key=lambda edit: edit[:2]):
        if (at := starts[line] + column) >= done:
            parts += [source[done:at], text.encode()]
            done = at + dropped
    return b"".join([*parts, source[done:]]).decode()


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


_MUTATORS = ("add", "append", "extend", "insert", "remove", "reverse", "sort", "update")


def _names_in(target: ast.expr) -> tuple[str, ...]:
    match target:
        case ast.Name(name):
            return (name,)
        case ast.Tuple(parts) | ast.List(parts):
            return tuple(name for part in parts for name in _names_in(part))
        case ast.Subscript(inner) | ast.Starred(inner):
            return _names_in(inner)
    return ()
