"""Takes an action apart into a name and what it was given, in whichever syntax it came."""

import re
from dataclasses import dataclass
from typing import Any

from react_ui.dialects.reader import labels
from react_ui.dialects.reader.extents import CALLED
from react_ui.dialects.reader.literals import closing, fence_at, parse, tidy_block

NAME_KEYS = ("action", "tool", "name")
INPUT_KEYS = ("actioninput", "toolinput", "arguments", "parameters", "args", "input")
ANSWER_NAMES = ("finalanswer", "finish", "answer", "final", "respond", "finalresponse")
CUT_OFF = "The action stops before its end. Write it again in full, closing each quote and bracket."

_WRAPPING = re.compile(rf"(?:{labels.CALL_TAG})\s*+")
_FUNCTION = re.compile(r"<function=([^<>]++)>")
_PARAMETER = re.compile(r"<parameter=(\w++)>(.*?)(</parameter>|(?=<parameter|</function)|\Z)", re.S)
_NAMED = re.compile(r"(?P<name>[\w.-]++)(?::[ ]|[ ]*+\r?\n\s*+(?=[`{]))")


class Unreadable(Exception):
    """The message tells the model what to fix."""


@dataclass(frozen=True)
class Written:
    """Input that is still text, since how to read it depends on the tool."""

    text: str
    bracketed: bool = False  # from name(...), where a bare word is not a string


@dataclass(frozen=True)
class WrittenCall:
    name: str
    given: Any  # Written, or a JSON value
    thought: str = ""


def squash(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).casefold()


def take_apart(action: str, written_input: str | None) -> WrittenCall:
    action = action.strip()
    if written_input is not None and not action.startswith(("{", "```")):
        called = CALLED.match(action)
        if written_input.strip() or not called:
            return WrittenCall(called["name"] if called else action, Written(written_input))
    if function := _FUNCTION.search(action) if action.startswith("<") else None:
        return _from_xml(function[1], action[function.end() :])
    if wrapping := _WRAPPING.match(action):
        action = action[wrapping.end() :].removesuffix("</tool_call>").strip()
    fence = fence_at(action, 0)
    if fence:
        action = action[fence.inside :].lstrip()
    if opening := re.match(r"(?://[^\n]*+\s*+)*+(?:\[\s*+)?(?=\{)", action):
        return _from_object(leading_value(action[opening.end() :]))
    if fence:
        action = fence.content.strip()
    if re.match(r"\[\w++\(", action):
        action = action[1:]
    if called := CALLED.match(action):
        return _from_brackets(called["name"], action[called.end() :])
    if named := _NAMED.match(action):
        return WrittenCall(named["name"], Written(action[named.end() :]))
    return WrittenCall(action.partition("\n")[0], Written(written_input or ""))


def leading_value(text: str) -> Any:
    """The JSON value with which `text` starts. Remarks after it do not matter."""
    end = closing(text, 0)
    if end is None:
        raise Unreadable(CUT_OFF)
    try:
        return parse(text[:end])
    except ValueError:
        raise Unreadable("The JSON is not valid. Check its quotes and commas.") from None


def _from_brackets(name: str, text: str) -> WrittenCall:
    end = closing(text, 0)
    if end is None:
        raise Unreadable(CUT_OFF)
    if text[end - 1] != {"(": ")", "[": "]", "{": "}"}[text[0]]:
        raise Unreadable("The action's brackets do not match.")
    if re.match(r"[ ]*+(?:[-+*/^%×÷]++[ ]*+[\d(]|[)\d])", text[end:]):
        raise Unreadable("Part of the input is outside the brackets. Put all of it inside.")
    return WrittenCall(name, Written(text[:end] if text[0] == "{" else text[1 : end - 1], True))


def _from_xml(name: str, text: str) -> WrittenCall:
    inside, closed, _ = text.partition("</function>")
    parameters = _PARAMETER.findall(inside + closed)
    if not parameters:
        if not closed and not inside.lstrip().startswith("{"):
            raise Unreadable(CUT_OFF)
        return WrittenCall(name, Written(inside))
    if not closed and not parameters[-1][2]:
        raise Unreadable(CUT_OFF)
    return WrittenCall(name, {key: Written(tidy_block(value)) for key, value, _ in parameters})


def _from_object(blob: dict[str, Any]) -> WrittenCall:
    fields = {squash(key): value for key, value in blob.items()}
    thought = fields.get("thought")
    thought = thought if isinstance(thought, str) else ""
    name_key = next((key for key in NAME_KEYS if isinstance(fields.get(key), str)), None)
    answer_key = next((key for key in ANSWER_NAMES if fields.get(key)), None)
    if answer_key and squash(fields.get(name_key or "") or "none") in ("none", *ANSWER_NAMES):
        return WrittenCall(answer_key, fields[answer_key], thought)
    if name_key is None:
        raise Unreadable('The JSON names no tool. Give the tool\'s name as "action".')
    beside = {key: value for key, value in blob.items() if squash(key) not in (name_key, "thought")}
    given = next((fields[key] for key in INPUT_KEYS if key in fields), beside)
    return WrittenCall(fields[name_key], given, thought)
