"""Fits what an action was given to the parameters of its tool, without guessing."""

import re
from collections.abc import Mapping
from typing import Any

from react_ui.reader.calls import CUT_OFF, Unreadable, Written, leading_value
from react_ui.reader.literals import STRING, decode, fence_at, is_closed, items, parse, tidy_block
from react_ui.tools.tool import Arguments, Tool, ToolError

_OBJECT = re.compile(r"""\{\s*+(?:\}|\Z|["'“]\w*+\Z|//|/\*|\#|["'“]?[\w -]++["'”]?\s*+:)""")
_PAIR = re.compile(r"""(?:-[ ])?["']?(?P<key>[^\W\d]\w*+)["']?\s*+(?:=(?!=)|[:：](?!//))\s*+""")
_NOTHING = re.compile(r"|none|n/a|null|\(\)|\(none\)|-|no (?:input|arguments)", re.I)
_TYPE_NAME = re.compile(r"str|string|float|int|integer|number|bool|boolean|\.\.\.|…")
_REMARK = re.compile(
    r"\n\s*?(?<![ \t])\(?(?:I(?: will|'ll| am| need| should)|Let(?: me|'s)|Now,? (?:I|we|let)"
    r"|This (?:will|should)|Waiting|Please wait)\b".replace(r"\s*?(?<![ \t])", "")
)


def fit(tool: Tool, given: Any) -> Arguments:
    if isinstance(given, Written):
        arguments = _from_text(tool, given)
    else:
        arguments = _from_value(tool, given)
    usage = f"{tool.name} takes ({', '.join(tool.parameters)})."
    for name in tool.required:
        value = arguments.get(name, "")
        if name not in arguments or (tool.text_parameter and not str(value).strip()):
            raise Unreadable(f"{usage} Give a value for {name}.")
    try:
        return tool.check(arguments)
    except ToolError as error:
        raise Unreadable(f"{usage} Fix this: {str(error)[:200]}.") from None


def _main_parameter(tool: Tool) -> str | None:
    """The one parameter to which a lone value can belong."""
    names = tool.required or tuple(tool.parameters)
    return names[0] if len(names) == 1 else None


def _is_text(schema: Mapping[str, Any]) -> bool:
    return any(each.get("type") == "string" for each in schema.get("anyOf", [schema]))


def _from_value(tool: Tool, value: Any) -> Arguments:
    main = _main_parameter(tool)
    if isinstance(value, dict):
        return _from_mapping(tool, value)
    if value is None or value == "":
        return {}
    if isinstance(value, str):
        # Arguments that were encoded twice. Any other string is the text itself.
        encoded = _PAIR.match(value.lstrip("{ \n")) if value.lstrip().startswith("{") else None
        if not tool.text_parameter or (encoded and encoded["key"] == main) or value == "{}":
            return _from_text(tool, Written(value))
    elif isinstance(value, list) and not (main and "items" in tool.parameters[main]):
        return _in_order(tool, value)
    return _in_order(tool, [value])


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
    main = _main_parameter(tool)
    if fence := fence_at(text, 0):
        text = tidy_block(fence.content)
        if not fence.closed and not _OBJECT.match(text):
            raise Unreadable("The code block is not closed. Write it again in full.")
        key = _PAIR.match(text.lstrip("{ \n")) if text.startswith("{") else None
        is_object = fence.language == "json" or (key and key["key"] == main)
        if tool.text_parameter and not is_object:
            return {tool.text_parameter: text}
    elif inline_code := re.fullmatch(r"`([^`]++)`", text):
        text = inline_code[1]
    if _OBJECT.match(text):
        return _from_value(tool, leading_value(text))
    if _NOTHING.fullmatch(text) and not (tool.text_parameter and text.islower() and text != "n/a"):
        return {}
    if not fence and (remark := _REMARK.search(text)) and not written.bracketed:
        text = text[: remark.start()].rstrip()
    if (
        again := re.fullmatch(rf"{re.escape(tool.name)}\((.*)\)", text, re.S)
    ) and not tool.language:
        text = again[1].strip()
    string = STRING.match(text)
    if string and is_closed(string) and text[string.end() :].strip() in ("", ","):
        if tool.text_parameter or main:
            return _from_value(tool, decode(string)) if tool.text_parameter else _lone(tool, string)
        return _from_value(tool, decode(string))
    if main and _is_text(tool.parameters[main]) and not _is_argument_list(tool, text, written):
        return {main: _raw_text(tool, main, text, written)}
    return _from_list(tool, text)


def _lone(tool: Tool, string: re.Match[str]) -> Arguments:
    text = decode(string)
    return _from_value(tool, text) if _OBJECT.match(text) else _in_order(tool, [text])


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
