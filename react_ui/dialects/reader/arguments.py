"""Fits what an action was given to the parameters of its tool, without guessing."""

import re
from typing import Any

from react_ui.dialects.reader.calls import CUT_OFF, Unreadable, Written, leading_value
from react_ui.dialects.reader.literals import (
    STRING,
    closing,
    fence_at,
    is_unclosed,
    items,
    parse,
    tidy_block,
)
from react_ui.tools.tool import Arguments, Tool, ToolError

_MOST_NESTING = 50  # far past real use, and well within what a saved run can hold
_OBJECT = re.compile(r"\{\s*+(?:\}|//|#|\W?\w*+\W?\Z|\W?(?P<key>[\w -]++)\W?\s*+:)")
_PAIR = re.compile(r"""(["']?)(?P<key>[^\W\d]\w*+)\1\s*+(?:=(?!=)|:(?!//))\s*+""")
_NOTHING = ("", "None", "N/A", "{}")
_PLACEHOLDER = re.compile(r"str|string|float|int|integer|number|bool|boolean|\.\.\.")
# What a model says to the user after an input that has no quotes or fence to end it.
_REMARK = re.compile(r"\n\(?(?:I(?: will|'ll| am| need)|Let(?: me|'s)|Now,? (?:I|we)|This will)\b")


def fit(tool: Tool, given: Any) -> Arguments:
    arguments = _from_text(tool, given) if isinstance(given, Written) else _from_value(tool, given)
    if arguments and all(_is_placeholder(name, value) for name, value in arguments.items()):
        raise _echoed(tool)
    # A model may write None for an input that it means to leave out.
    arguments = {
        name: value
        for name, value in arguments.items()
        if value is not None or not _left_out_by_none(tool, name)
    }
    usage = f"{tool.name} takes ({', '.join(tool.parameters)})."
    for name in tool.required:
        if name not in arguments or (tool.text_parameter and not str(arguments[name]).strip()):
            raise Unreadable(f"{usage} Give a value for {name}.")
    if _nests_deeper(arguments, _MOST_NESTING):
        raise Unreadable(f"{usage} Its input has too many brackets inside one another.")
    try:
        return tool.check(arguments)
    except ToolError as error:
        raise Unreadable(f"{usage} Fix this: {str(error)[:200]}.") from None


def _is_placeholder(name: str, value: Any) -> bool:
    return isinstance(value, str) and bool(_PLACEHOLDER.fullmatch(value) or value == f"<{name}>")


def _echoed(tool: Tool) -> Unreadable:
    return Unreadable(f"That describes the input of {tool.name}. Give real values instead.")


def _nests_deeper(value: object, levels: int) -> bool:
    if not isinstance(value, dict | list | tuple):
        return False
    inside = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_nests_deeper(each, levels - 1) for each in inside)


def _left_out_by_none(tool: Tool, name: str) -> bool:
    kind = tool.parameters.get(name, {}).get("type")
    return name not in tool.required and isinstance(kind, str) and kind != "null"


def _main_parameter(tool: Tool) -> str | None:
    """The one parameter to which a lone value can belong."""
    names = tool.required or tuple(tool.parameters)
    return names[0] if len(names) == 1 else None


def _is_text(tool: Tool, name: str | None) -> bool:
    schema = tool.parameters.get(name or "", {})
    return any(each.get("type") == "string" for each in schema.get("anyOf", [schema]))


def _from_value(tool: Tool, value: Any) -> Arguments:
    if isinstance(value, dict):
        return {name: _typed(tool, name, each) for name, each in value.items()}
    if isinstance(value, str):
        if _holds_arguments(tool, value):  # they were encoded twice
            return _from_value(tool, leading_value(value))
        if (fence := fence_at(value, 0)) and fence.closed and fence.end == len(value):
            value = tidy_block(fence.content)
    if value is None or value == "":
        return {}
    main = _main_parameter(tool)
    return {main: value} if main else _in_order(tool, value if isinstance(value, list) else [value])


def _typed(tool: Tool, name: str, value: Any) -> Any:
    if not isinstance(value, Written):
        return value
    return value.text if _is_text(tool, name) else _literal(value.text)


def _holds_arguments(tool: Tool, text: str) -> bool:
    """JSON in quotes or a fence may be meant as text, so for a text tool its key must show."""
    opening = _OBJECT.match(text)
    return bool(opening and (not tool.text_parameter or opening["key"] in tool.parameters))


def _from_text(tool: Tool, written: Written) -> Arguments:
    text = tidy_block(written.text.lstrip(" ")).strip()
    if fence := fence_at(text, 0):
        if not fence.closed:
            raise Unreadable("The code block is not closed. Write it again in full.")
        text = tidy_block(fence.content)
        if tool.text_parameter and fence.language != "json":
            return _from_value(tool, text)
    elif inline_code := re.fullmatch(r"(`++)(?:json )?([^`]++)\1", text):
        text = inline_code[2].strip()
    elif not written.bracketed:
        past_quotes = (closing(text, 0) or 0) if text.startswith(("{", '"')) else 0
        text = (text[:past_quotes] + _REMARK.split(text[past_quotes:])[0]).rstrip()
    if text in _NOTHING:
        return {}
    if _OBJECT.match(text):
        return _from_value(tool, leading_value(text))
    main = _main_parameter(tool)
    if main and _is_text(tool, main) and not _is_argument_list(tool, text, written.bracketed):
        if (string := STRING.match(text)) and text[0] == '"' and is_unclosed(string):
            raise Unreadable(CUT_OFF)
        return {main: text}
    return _from_list(tool, text)


def _is_argument_list(tool: Tool, text: str, bracketed: bool) -> bool:
    """Whether input that could be raw text is in fact `name="value"`, `"value"` or a signature."""
    pair = _PAIR.match(text)
    if pair and pair["key"] in tool.parameters and not tool.language:
        return True
    if pair and pair["key"] not in tool.parameters and (tool.language or not bracketed):
        return False
    string = STRING.match(text, pair.end() if pair else 0)
    if string and not is_unclosed(string):
        rest = text[string.end() :].strip()
        return not rest or (rest[0] == "," and (bracketed or not tool.text_parameter))
    return bracketed and list(items(text)) == list(tool.parameters)


def _from_list(tool: Tool, text: str) -> Arguments:
    if (parts := list(items(text))) == list(tool.parameters):
        raise _echoed(tool)
    values: list[Any] = []
    named: list[tuple[str, Any]] = []
    for part in parts:
        if pair := _PAIR.match(part):
            named.append((pair["key"], _literal(part[pair.end() :])))
        elif named:
            raise Unreadable(f"Give each value of {tool.signature} with its name.")
        else:
            values.append(_literal(part))
    if len(values) == 1 and not named:
        return _from_value(tool, values[0])
    arguments = _in_order(tool, values)
    for name, value in named:
        if name in arguments:
            raise Unreadable(f"{name} is given twice. Give it once.")
        arguments[name] = value
    return arguments


def _in_order(tool: Tool, values: list[Any]) -> Arguments:
    if len(values) > len(tool.parameters):
        raise Unreadable(f"There are too many values for {tool.signature}.")
    return dict(zip(tool.parameters, values, strict=False))


def _literal(text: str) -> Any:
    try:
        return parse(f"[{text[1:-1]}]" if text[:1] + text[-1:] == "()" else text)
    except ValueError:
        if (string := STRING.match(text)) and is_unclosed(string):
            raise Unreadable(CUT_OFF) from None
        return text
