"""Adapts model-written Python to the sandbox by edits that leave each line where it was."""

import ast
import builtins
import itertools
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

RESULT = "_"  # takes the value of a closing expression, as at Python's prompt
STATISTICS = "_statistics_plus"

_BUILTINS = vars(builtins).keys() - {"open"}
_MUTATORS = ("add", "append", "extend", "insert", "remove", "reverse", "sort", "update")
_TEXT_METHODS = frozenset(name for name in dir(str) if name[0] != "_" and name != "maketrans")

_Edit = tuple[int, int, int, str]  # line, column, bytes to drop, text to put there


@dataclass(frozen=True)
class Snippet:
    lines: tuple[str, ...]  # as the model wrote them, for error messages
    code: str
    ends_in_expression: bool = False
    assigned: tuple[str, ...] = ()  # the variables to report if nothing is printed
    doubtful_power: bool = False  # it holds something like 2^3, which runs but is not 8


def prepare(code: str) -> Snippet:
    code = re.sub(r"\r\n?", "\n", code)
    if fenced := re.fullmatch(r"```\w*\n(.*)```", code.strip(), re.DOTALL):
        code = fenced[1]
    code = textwrap.dedent(code).strip()
    lines = tuple(code.split("\n"))
    try:
        return _adapted(lines, ast.parse(code))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return Snippet(lines, code)  # the sandbox reads newer syntax, and words the error


def _adapted(lines: tuple[str, ...], tree: ast.Module) -> Snippet:
    edits = list(_gap_edits(tree))
    last = tree.body[-1] if tree.body else ast.Pass()
    gives_value = isinstance(last, ast.Expr | ast.Return) and last.value is not None
    if isinstance(last, ast.Expr):
        opening, closing = _around(last, f"{RESULT} = (", ")")
        edits = [opening, *edits, closing]
    elif gives_value:
        edits.insert(0, (last.lineno, last.col_offset, len("return"), f"{RESULT} ="))
    doubtful_power = any(map(_looks_like_a_power, ast.walk(tree)))
    return Snippet(lines, _edited(lines, edits), gives_value, _assigned_by(last), doubtful_power)


def _looks_like_a_power(node: ast.AST) -> bool:
    return (
        isinstance(node, ast.BinOp)
        and isinstance(node.op, ast.BitXor)
        and isinstance(node.right, ast.Constant | ast.BinOp)
    )


def _gap_edits(node: ast.AST) -> Iterator[_Edit]:
    """Rewrites common Python that the sandbox lacks."""
    if (
        isinstance(node, ast.expr | ast.stmt)
        and node.lineno == node.end_lineno
        and (text := _replacement(node))
    ):
        yield node.lineno, node.col_offset, (node.end_col_offset or 0) - node.col_offset, text
        return
    match node:
        case ast.GeneratorExp():  # the sandbox makes a list of it, which next() would refuse
            yield from _around(node, "(_iterator", ")")
        case ast.Call(ast.Name("datetime") as name) | ast.Attribute(
            ast.Name("datetime") as name, "now" | "today" | "strptime" | "fromisoformat"
        ):  # the class is meant, whichever was imported, and _datetime is the class
            yield name.lineno, name.col_offset, 0, "_"
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.JoinedStr):  # Python 3.11 misplaces what is inside these
            yield from _gap_edits(child)


def _replacement(node: ast.expr | ast.stmt) -> str | None:
    match node:
        case ast.GeneratorExp(item, [ast.comprehension(ast.Name(name), items, tests, 0)]):
            if not _should_be_lazy(node, items):
                return None
            lazy = _source(items)
            for test in tests:
                lazy = f"_filter(lambda {name}: {_source(test)}, {lazy})"
            return f"(_map(lambda {name}: {_source(item)}, {lazy}))"
        case ast.Delete([ast.Subscript(owner, key)]) if not isinstance(key, ast.Slice):
            return f"{_source(owner)}.pop({_source(key)})"
        case ast.Attribute(ast.Name("str"), method) if method in _TEXT_METHODS:  # key=str.lower
            return f"(lambda text, *rest: text.{method}(*rest))"
        case ast.Import([ast.alias("statistics", alias)]):
            return f"import {STATISTICS} as {alias or 'statistics'}"
        case ast.ImportFrom("statistics", names):
            return ast.unparse(ast.ImportFrom(STATISTICS, names, 0))
    return None


def _should_be_lazy(generator: ast.expr, items: ast.expr) -> bool:
    """Counting may be endless or huge. But inside map() the sandbox cannot read or recurse far."""
    counter = ast.unparse(items.func) if isinstance(items, ast.Call) else ""
    parts = list(ast.walk(generator))
    if any(isinstance(part, ast.NamedExpr) for part in parts):
        return False
    called = [part.func for part in parts if isinstance(part, ast.Call)]
    calls_own = any(isinstance(each, ast.Name) and each.id not in _BUILTINS for each in called)
    return counter in ("count", "itertools.count") or (counter == "range" and not calls_own)


def _source(node: ast.expr) -> str:
    text = f"({ast.unparse(node)})"
    return _edited((text,), list(_gap_edits(ast.parse(text))))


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
        at = starts[line] + column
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


def _names_in(target: ast.expr) -> tuple[str, ...]:
    match target:
        case ast.Name(name):
            return (name,)
        case ast.Tuple(parts) | ast.List(parts):
            return tuple(name for part in parts for name in _names_in(part))
        case ast.Subscript(inner) | ast.Starred(inner):
            return _names_in(inner)
    return ()
