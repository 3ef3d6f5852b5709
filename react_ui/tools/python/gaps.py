"""Rewrites common Python that the sandbox lacks, and refuses what it would silently get wrong."""

import ast
import builtins
import re
from types import MethodDescriptorType

from react_ui.tools.tool import ToolError

_BUILTINS = vars(builtins).keys() - {"open"}
_TYPES = (str, list, tuple, dict, set)
_OPERATORS = {"__getitem__": "lambda o, key: o[key]", "__contains__": "lambda o, key: key in o"}
_IS_ENOUGH = {"any": "lambda v: v", "all": "lambda v: not v", "next": "lambda v: True"}
_SEARCHES = ("compile", "search", "match", "fullmatch", "findall", "finditer", "split", "sub")
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t", "f": "\f", "v": "\v"}
# The sandbox accepts a class with these, and then never calls them.
_IGNORED = re.compile(
    r"__(bool|len|ne|format|setattr|getattribute|i(add|sub|mul|truediv|floordiv|and|or))__"
)


def refuse_differences(tree: ast.Module) -> None:
    for node in ast.walk(tree):
        match node:
            case ast.FunctionDef(name) if _IGNORED.fullmatch(name):
                advice = f"This Python ignores {name}. Give the method an ordinary name."
            case ast.Call(ast.Name("hasattr"), [_, ast.Constant(str(name))]) if any(
                hasattr(kind, name) for kind in _TYPES
            ):
                advice = f"In this Python, hasattr cannot see {name}. Use isinstance."
            case ast.Call(
                ast.Attribute(owner, "extend" | "update"), [ast.GeneratorExp() as new]
            ) if _looks_at(new, owner):
                advice = "This Python runs a generator before it adds anything. Use a for loop."
            case _:
                continue
        raise ToolError(f"{advice} (Line {node.lineno}.)")


def _looks_at(generator: ast.GeneratorExp, collection: ast.expr) -> bool:
    return ast.dump(collection) in map(ast.dump, ast.walk(generator))


class FillGaps(ast.NodeTransformer):
    """What it writes calls sandbox_lib/_gaps.py."""

    def __init__(self) -> None:
        self._called: set[ast.expr] = set()  # methods that are called on the spot, which works

    def visit_Call(self, node: ast.Call) -> ast.AST:
        _fix_regular_expression(node)
        match node:
            case ast.Call(ast.Name(name), [ast.GeneratorExp() as generator, *rest]) if (
                name in _IS_ENOUGH and not (_assigns(generator) or _should_be_lazy(generator))
            ):  # the sandbox would run the generator to its end first
                self.generic_visit(generator)
                values = _until(_IS_ENOUGH[name], generator.elt, generator.generators)
                node.args = [_parsed(f"_gaps.iterator({values})"), *map(self.visit, rest)]
                return node
            case ast.Call(ast.Name("datetime")):  # the class is meant, whichever was imported
                node.func = _parsed("_gaps.datetime")
            case ast.Call(ast.Attribute(owner)) if not _names_a_type(owner):
                self._called.add(node.func)
        return self.generic_visit(node)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        self.generic_visit(node)
        name = node.attr
        match node:
            case ast.Attribute(ast.Name("datetime") | ast.Attribute(_, "datetime"), "strptime"):
                return _parsed("_gaps.strptime")
            case ast.Attribute(ast.Name("datetime"), "now" | "today" | "fromisoformat"):
                return _parsed(f"_gaps.datetime.{name}")
        kinds = [kind.__name__ for kind in _TYPES if _has_method(kind, name)]
        if kinds and isinstance(node.ctx, ast.Load) and node not in self._called:  # key=d.get
            call = _OPERATORS.get(name, f"lambda o, *a, **k: o.{name}(*a, **k)")
            return _parsed(f"_gaps.method({_source(node.value)}, {name!r}, {kinds}, {call})")
        return node

    def visit_GeneratorExp(self, node: ast.GeneratorExp) -> ast.AST:
        """The sandbox makes a list of it, which next() would refuse."""
        lazy = _should_be_lazy(node)
        self.generic_visit(node)
        if not lazy:
            return _parsed(f"_gaps.iterator({_source(node)})")
        [loop] = node.generators
        name, items = ast.unparse(loop.target), _source(loop.iter)
        for test in loop.ifs:
            items = f"_gaps.lazy_filter(lambda {name}: {_source(test)}, {items})"
        return _parsed(f"_gaps.lazy_map(lambda {name}: {_source(node.elt)}, {items})")

    def visit_Delete(self, node: ast.Delete) -> ast.AST:
        self.generic_visit(node)
        match node.targets:
            case [ast.Subscript(owner, key)] if not isinstance(key, ast.Slice):
                popped = ast.Call(ast.Attribute(owner, "pop"), [key], [])
                return ast.copy_location(ast.Expr(popped), node)
        return node

    def visit_MatchValue(self, node: ast.MatchValue) -> ast.AST:
        return node  # a pattern may hold no call


def _names_a_type(node: ast.expr) -> bool:
    return isinstance(node, ast.Name) and any(node.id == kind.__name__ for kind in _TYPES)


def _has_method(kind: type, name: str) -> bool:
    found = vars(kind).get(name)
    return found is not None and (name in _OPERATORS or isinstance(found, MethodDescriptorType))


def _until(is_enough: str, item: ast.expr, loops: list[ast.comprehension]) -> str:
    loop, *inner = loops
    tests = "".join(f" if {_source(test)}" for test in loop.ifs)
    values = _until(is_enough, item, inner) if inner else f"[{_source(item)}]"
    each = f"[_value for {ast.unparse(loop.target)} in [_item]{tests} for _value in {values}]"
    return f"_gaps.until({is_enough}, {_source(loop.iter)}, lambda _item: {each})"


def _should_be_lazy(generator: ast.GeneratorExp) -> bool:
    """Counting may be endless or huge. But inside map() the sandbox cannot read or recurse far."""
    match generator.generators:
        case [ast.comprehension(ast.Name(), ast.Call(counter))] if not _assigns(generator):
            called = [part.func for part in ast.walk(generator) if isinstance(part, ast.Call)]
            own = any(isinstance(each, ast.Name) and each.id not in _BUILTINS for each in called)
            name = ast.unparse(counter)
            return name in ("count", "itertools.count") or (name == "range" and not own)
    return False


def _assigns(generator: ast.GeneratorExp) -> bool:
    return any(isinstance(part, ast.NamedExpr) for part in ast.walk(generator))


def _fix_regular_expression(call: ast.Call) -> None:
    r"""The sandbox takes \1_ for a name, keeps \n as written, and has no $ before a last \n."""
    match call:
        case ast.Call(ast.Attribute(ast.Name("re"), name), [pattern, *rest]) if name in _SEARCHES:
            if isinstance(pattern, ast.Constant) and isinstance(pattern.value, str):
                pattern.value = re.sub(r"(?<!\\)\$\Z", r"(?:$|(?=\\n\\Z))", pattern.value)
        case ast.Call(ast.Attribute(_, name), rest):  # a compiled pattern, perhaps
            pass
        case _:
            return
    match rest:
        case [ast.Constant(str(text)) as replacement, *_] if name == "sub":
            replacement.value = re.sub(r"\\([1-9]\d?|.)", _plain_escape, text)


def _plain_escape(escape: re.Match[str]) -> str:
    return rf"\g<{escape[1]}>" if escape[1].isdigit() else _CONTROLS.get(escape[1], escape[0])


def _source(node: ast.expr) -> str:
    return f"({ast.unparse(node)})"


def _parsed(code: str) -> ast.expr:
    return ast.parse(code, mode="eval").body
