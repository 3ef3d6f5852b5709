"""Takes an action apart into a name and what it was given, in whichever syntax it came."""

import re
from dataclasses import dataclass
from typing import Any

from react_ui.dialects.reader.layout import CALLED, TO_JSON
from react_ui.dialects.reader.literals import closing, fence_at, parse, tidy_block

ANSWER_NAMES = ("finalanswer", "finish", "answer")
CUT_OFF = "The action stops before its end. Write it again in full, closing each quote and bracket."

_INPUT_KEYS = ("action_input", "arguments", "parameters")
_FUNCTION = re.compile(r"(?:<tool_call>\s*+)?<function=([^<>]++)>(.*?)(</function>|\Z)", re.S)
_PARAMETER = re.compile(r"<parameter=(\w++)>(.*?)(?:</parameter>|(?=<parameter)|\Z)", re.S)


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


def take_apart(action: str, written_input: str | None) -> WrittenCall:
    action = action.strip()
    if function := _FUNCTION.match(action):
        return _from_xml(*function.groups())
    if opening := TO_JSON.match(action):
        return _from_object(leading_value(action[opening.end() :]))
    if fence := fence_at(action, 0):
        action = fence.content.strip()
    called = CALLED.match(action)
    if called and not (written_input or "").strip():
        return _from_brackets(called["name"], action[called.end() :])
    name = called["name"] if called else action.partition("\n")[0]
    return WrittenCall(name, Written(written_input or ""))


def leading_value(text: str) -> Any:
    """The JSON value with which `text` starts. Remarks after it do not matter."""
    try:
        return parse(text[: _end_of_brackets(text)])
    except ValueError:
        raise Unreadable("The JSON is not valid. Check its quotes and commas.") from None


def _end_of_brackets(text: str) -> int:
    if (end := closing(text, 0)) is None:
        raise Unreadable(CUT_OFF)
    if text[0] + text[end - 1] not in ("()", "[]", "{}"):
        raise Unreadable("The action's brackets do not match.")
    return end


def _from_brackets(name: str, text: str) -> WrittenCall:
    end = _end_of_brackets(text)
    if re.match(r"[ ]*+(?:[-+*/^%×÷]++[ ]*+[\d(]|[)\d])", text[end:]):
        raise Unreadable("Part of the input is outside the brackets. Put all of it inside.")
    return WrittenCall(name, Written(text[:end] if text[0] == "{" else text[1 : end - 1], True))


def _from_xml(name: str, inside: str, close: str) -> WrittenCall:
    if not close:
        raise Unreadable(CUT_OFF)
    given = {key: Written(tidy_block(value)) for key, value in _PARAMETER.findall(inside)}
    return WrittenCall(name, given or Written(inside))


def _from_object(fields: dict[str, Any]) -> WrittenCall:
    thought, name = (
        fields.pop("thought", ""),
        fields.pop("action", None) or fields.pop("name", None),
    )
    if not isinstance(name, str):
        raise Unreadable('The JSON names no tool. Give the tool\'s name as "action".')
    given = next((fields[key] for key in _INPUT_KEYS if key in fields), fields)
    return WrittenCall(name, given, thought if isinstance(thought, str) else "")
