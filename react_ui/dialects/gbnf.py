"""Pieces of GBNF, the grammar notation that llguidance, llama.cpp and vLLM all take.

The grammar holds an action's shape and leaves its values free. A value that it refused would not
vanish: the model would write the nearest thing allowed, such as 25 for 2.5, and that would run.
The tool's own check refuses a wrong value, and tells the model why.
"""

import json
from collections.abc import Collection

from react_ui.tools.tool import Tool

_DEEPEST = 8  # brackets inside brackets; spelt out, because llguidance's lexemes cannot recurse
# Text and collections are held to their quotes and brackets, which says nothing of their contents.
_SHAPES = {"string": "string", "array": "brackets", "object": "brackets"}

_VALUE_RULES = r"""
string ::= "\"" ([^"\\\x00] | "\\" [^\x00])* "\"" | "'" ([^'\\\x00] | "\\" [^\x00])* "'"
inside0 ::= [^"'()\[\]{}\x00] | string
bare ::= [^"'()\[\]{}, \n\x00] ([^"'()\[\]{},\n\x00] | "," [0-9] | brackets)*
value ::= string | brackets | bare
space ::= [ \n]{0,12}
"""


def value_rules() -> str:
    """The rules named string, brackets, value and space."""
    nested = [f"inside{n + 1} ::= inside0 | {_around(f'inside{n}')}\n" for n in range(_DEEPEST)]
    return f"{_VALUE_RULES.lstrip()}{''.join(nested)}brackets ::= {_around(f'inside{_DEEPEST}')}\n"


def _around(rule: str) -> str:
    return rf"[(\[{{] {rule}* [)\]}}]"


def literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def either(*options: str) -> str:
    return f"({' | '.join(options)})"


def line_not_starting(prefixes: Collection[str]) -> str:
    """One line, without its newline, that starts with none of `prefixes`."""
    firsts = sorted({prefix[0] for prefix in prefixes})
    options = [f"[^\\n{''.join(firsts)}] [^\\n]*"]
    for first in firsts:
        tails = [prefix[1:] for prefix in prefixes if prefix[0] == first]
        if all(tails):
            options.append(f"{literal(first)} {line_not_starting(tails)}")
    return f"{either(*options)}?"


def members(tool: Tool, key: str) -> str:
    """The tool's arguments between commas: the required ones, then any others in any order."""

    def member(name: str) -> str:
        shape = _SHAPES.get(str(tool.parameters[name].get("type")), "value")
        absent = () if name in tool.required else ('"None"', '"null"')
        return f"{literal(key.format(name))} {either(shape, *absent)}"

    required = [member(name) for name in tool.parameters if name in tool.required]
    optional = [member(name) for name in tool.parameters if name not in tool.required]
    more = f'("," space {either(*optional)})*' if optional else ""
    if required:
        return ' "," space '.join(required) + f" {more} space"
    return f"({either(*optional)} {more} space)?" if optional else ""
