"""Fits what an action was given to the parameters of its tool, without guessing."""

import re
from collections.abc import Mapping
from typing import Any

from react_ui.dialects.reader.calls import CUT_OFF, Unreadable, Written, leading_value
from react_ui.dialects.reader.literals import (
    STRING,
    closing,
    decode,
    fence_at,
    is_closed,
    items,
    parse,
    tidy_block,
)
from react_ui.tools.tool import Arguments, Tool, ToolError

_MOST_NESTING = 50  # far past real use, and well within what a saved run can hold
_OBJECT = re.compile(r"""\{\s*+(?:\}|\Z|["'“]\w*+["'”]?\Z|//|/\*|\#|["'“]?[\w -]++["'”]?\s*+:)""")
_PAIR = re.compile(r"""(?:-[ ])?["']?(?P<key>[^\W\d]\w*+)["']?\s*+(?:=(?!=)|[:：](?!//))\s*+""")
_NOTHING = re.compile(r"|None|(?i:n/a|\(none\)|no input|no arguments)|\(\)")
_TYPE_NAME = re.compile(r"str|string|float|int|integer|number|bool|boolean|\.\.\.|…")
# What a model says to the user after an input that has no quotes or fence to end it.
_REMARK = re.compile(
    r"\n\(?(?:I(?: will|'ll| am| need| should)|Let(?: me|'s)|Now,? (?:I|we|let)"
    r"|This (?:will|should)|Waiting|Please wait)\b"
)


def fit(tool: Tool, given: Any) -> Arguments:
    arguments = _from_text(tool, given) if isinstance(given, Written) else _from_value(tool, given)
    # A model may write None for an input that it means to leave out.
    arguments = {
        name: value
        for name, value in arguments.items()
        if value is not None or not _left_out_by_none(tool, name)
    }
    usage = f"{tool.name} takes ({', '.join(tool.parameters)})."
    for name in tool.required:
        value = arguments.get(name, "")
        if name not in arguments or (tool.text_parameter and not str(value).strip()):
            raise Unreadable(f"{usage} Give a value for {name}.")
    if _nests_deeper(arguments, _MOST_NESTING):
        raise Unreadable(f"{usage} Its input has too many brackets inside one another.")
    try:
        return tool.check(arguments)
    except ToolError as error:
        raise Unreadable(f"{usage} Fix this: {str(error)[:200]}.") from None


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


def _is_text(schema: Mapping[str, Any]) -> bool:
    return any(each.get("type") == "string" for each in schema.get("anyOf", [schema]))


def _takes_text(tool: Tool) -> bool:
    main = _main_parameter(tool)
    return bool(main and _is_text(tool.parameters[main]))


def _from_value(tool: Tool, value: Any) -> Arguments:
    if isinstance(value, dict):
        return _from_mapping(tool, value)
    if isinstance(value, str):
        return _from_string(tool, value)
    main = _main_parameter(tool)
    if isinstance(value, list) and not (main and "items" in tool.parameters[main]):
        return _in_order(tool, value)
    return {} if value is None else _lone(tool, value)


def _lone(tool: Tool, value: Any) -> Arguments:
    main = _main_parameter(tool)
    return {main: value} if main else _in_order(tool, [value])


def _from_string(tool: Tool, string: str) -> Arguments:
    """What stood in quotes: the text itself, or else arguments that were encoded twice."""
    text = string.strip()
    if _holds_arguments(tool, text):
        return _from_value(tool, leading_value(text))
    if (fence := fence_at(text, 0)) and fence.closed and fence.end == len(text):
        return _lone(tool, tidy_block(fence.content))
    if text and _takes_text(tool):
        return _lone(tool, string)
    return {} if _NOTHING.fullmatch(text) else _from_list(tool, text)


def _holds_arguments(tool: Tool, text: str) -> bool:
    """Quoted or fenced JSON may be meant as text, so for a text tool its key must show."""
    if not _OBJECT.match(text):
        return False
    key = _PAIR.match(text[1:].lstrip())
    return not tool.text_parameter or text == "{}" or bool(key and key["key"] in tool.parameters)


def _from_mapping(tool: Tool, given: dict[str, Any]) -> Arguments:
    arguments = {
        name: _typed(tool, name, value.text) if isinstance(value, Written) else value
        for name, value in given.items()
    }
    if arguments and all(_is_placeholder(name, value) for name, value in arguments.items()):
        raise _echoed(tool)
    return arguments


def _is_placeholder(name: str, value: Any) -> bool:
    if not isinstance(value, str):
        return False
    return bool(_TYPE_NAME.fullmatch(value.strip("<>"))) or value == f"<{name}>"


def _echoed(tool: Tool) -> Unreadable:
    return Unreadable(f"That describes the input of {tool.name}. Give real values instead.")


def _typed(tool: Tool, name: str, text: str) -> Any:
    return text if _is_text(tool.parameters.get(name, {})) else _literal(text)


def _literal(text: str) -> Any:
    try:
        return parse(f"[{text[1:-1]}]" if text[:1] + text[-1:] == "()" else text)
    except ValueError:
        if (string := STRING.match(text)) and not is_closed(string):
            raise Unreadable(CUT_OFF) from None
        return text


def _in_order(tool: Tool, values: list[Any]) -> Arguments:
    if len(values) > len(tool.parameters):
        raise Unreadable(f"There are too many values for {tool.signature}.")
    return dict(zip(tool.parameters, values, strict=False))


def _from_text(tool: Tool, written: Written) -> Arguments:
    text = written.text.strip()
    if fence := fence_at(text, 0):
        text = tidy_block(fence.content)
        if not fence.closed and not _OBJECT.match(text):
            raise Unreadable("The code block is not closed. Write it again in full.")
        if tool.text_parameter and fence.language != "json" and not _holds_arguments(tool, text):
            return _lone(tool, text)
    elif inline_code := re.fullmatch(r"`([^`]++)`", text):
        text = inline_code[1]
    elif not written.bracketed and (remark := _REMARK.search(text, _past_literal(text))):
        text = text[: remark.start()].rstrip()
    if not tool.language and text.startswith(f"{tool.name}(") and text.endswith(")"):
        text = text[len(tool.name) + 1 : -1].strip()
    if _OBJECT.match(text):
        return _from_value(tool, leading_value(text))
    if _NOTHING.fullmatch(text):
        return {}
    string = STRING.match(text)
    if string and is_closed(string) and text[string.end() :] in ("", ","):
        return _from_string(tool, decode(string))
    main = _main_parameter(tool)
    if main and _takes_text(tool) and not _is_argument_list(tool, text, written):
        return {main: _raw_text(tool, main, text, written)}
    return _from_list(tool, text)


def _past_literal(text: str) -> int:
    return (closing(text, 0) or 0) if text.startswith(("{", '"', "'")) else 0


def _is_argument_list(tool: Tool, text: str, written: Written) -> bool:
    """Whether input that could be raw text is in fact `name="value"` or `"value", 3`."""
    pair = _PAIR.match(text)
    if pair and pair["key"] not in tool.parameters:
        return written.bracketed and not tool.language and bool(STRING.match(text, pair.end()))
    if pair and not tool.text_parameter:
        return True
    string = STRING.match(text, pair.end() if pair else 0)
    if not string:
        return False
    rest = text[string.end() :].strip()
    if pair:
        return not rest or rest.startswith(",")
    return rest.startswith(",") and (written.bracketed or not tool.text_parameter)


def _raw_text(tool: Tool, name: str, text: str, written: Written) -> str:
    string = STRING.match(text)
    if string and not is_closed(string) and text.startswith(('"', "'''")):
        raise Unreadable(CUT_OFF)
    pair = _PAIR.match(text)
    if pair and pair["key"] == name and "\n" not in text and not tool.language:
        text = text[pair.end() :]
        if _is_placeholder(name, text):
            raise _echoed(tool)
    if text in (f"<{name}>", "...", "<string>") or (written.bracketed and text == name):
        raise _echoed(tool)
    if "\n" in text and written.text.lstrip(" \t\r").startswith("\n"):
        # The first line's indent was stripped, and the others must follow it.
        indent = written.text[: written.text.find(text[0])].rpartition("\n")[2]
        return tidy_block(indent + text)
    return text.replace("\r\n", "\n")


def _from_list(tool: Tool, text: str) -> Arguments:
    if text.lower() in ("none", "null", "-") and not tool.required:
        return {}
    if text.startswith("(") and text.endswith(")"):
        text = text[1:-1]
    values: list[Any] = []
    named: Arguments = {}
    for item in items(text):
        if pair := _PAIR.match(item):
            if pair["key"] in named:
                raise Unreadable(f"{pair['key']} is given twice. Give it once.")
            named[pair["key"]] = _literal(item[pair.end() :])
        elif named:
            raise Unreadable(f"Give each value of {tool.signature} with its name.")
        else:
            values.append(_literal(item))
    if len(values) == 1 and not named and not isinstance(values[0], str):
        return _from_value(tool, values[0])
    if values and values == list(tool.parameters):
        raise _echoed(tool)
    ordered = _in_order(tool, values)
    if twice := ordered.keys() & named.keys():
        raise Unreadable(f"{min(twice)} is given twice. Give it once.")
    return ordered | _from_mapping(tool, named)
