"""Reads a turn in the model's own format: plain text is the answer, unless a call follows it.

No labels were asked for, so a line such as "Observation: ..." is the model's own prose.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from react_ui.dialects.reader.calls import Unreadable, Written, WrittenCall, take_apart
from react_ui.dialects.reader.finished import Action, Answer, Retry, from_call
from react_ui.dialects.reader.labels import (
    CALL_TAG,
    clean_thought,
    past_reasoning,
    without_half_label,
)
from react_ui.dialects.reader.layout import TO_JSON
from react_ui.dialects.reader.literals import closing
from react_ui.dialects.reader.partial import PartialTurn
from react_ui.models.protocol import ToolCall
from react_ui.tools.tool import Tool

_UNDECIDED_CHARACTERS = 200  # text shorter than this may well be a remark before a call
_RUN_ON_CHARACTERS = 200  # after a call; the model is making up its result

# Some models mark a call with a token that is not text, so that only the JSON is left.
_BARE = r"""(?:```\w*+\s*+)?(?:\[\s*+)?\{\s*+(?:"type":\s*+"function",\s*+)?"name":\s*+
    "(?P<name>[^"\n]*+)",\s*+"(?:arguments|parameters)":"""
_OPENING = re.compile(rf"(?<!`)(?:{CALL_TAG})|(?:^|(?<=[.:!]))[ ]?{_BARE}", re.M | re.X)
_CLOSE = re.compile(r"</(?:tool_call|function)>")
_TRAILER = re.compile(r"(?:\s*+(?:</(?:tool_call|function)>|\]|```))*+")
_ANOTHER = re.compile(rf'{CALL_TAG}|\{{\s*+"(?:name|type)":')
_LABELLED = re.compile(r"\A(?:(Thought:.*?)\s++)?Final Answer:\s*+", re.S)


@dataclass(frozen=True)
class _Found:
    start: int
    end: int
    more: bool  # another call follows


def read_native(text: str, tools: Mapping[str, Tool]) -> Action | Answer | Retry:
    found = _first_call(text, tools)
    if not found:
        thought, answer = _thought_and_answer(text)
        if not answer:
            return Retry(thought, "The reply is empty.", len(text))
        return Answer(thought, answer, len(text))
    thought = clean_thought(text[: found.start])
    try:
        call = take_apart(text[found.start : found.end], None)
        return from_call(call, thought, tools, found.end)
    except Unreadable as problem:
        return Retry(thought, str(problem), found.end)


def read_call(text: str, call: ToolCall, tools: Mapping[str, Tool]) -> Action | Answer | Retry:
    """A call that a server has already taken out of the text."""
    thought = clean_thought(text)
    try:
        return from_call(WrittenCall(call.name, Written(call.arguments)), thought, tools, len(text))
    except Unreadable as problem:
        return Retry(thought, str(problem), len(text))


def preview_native(text: str, tools: Mapping[str, Tool]) -> PartialTurn:
    if found := _first_call(text, tools):
        over = found.more or len(text) - found.end > _RUN_ON_CHARACTERS
        draft = text[found.start : found.end].strip()
        return PartialTurn(clean_thought(text[: found.start]), draft, "", over)
    thought, answer = _thought_and_answer(without_half_label(text))
    return PartialTurn(thought, "", answer if len(answer) > _UNDECIDED_CHARACTERS else "", False)


def has_more_calls(text: str, tools: Mapping[str, Tool]) -> bool:
    found = _first_call(text, tools)
    return bool(found and found.more)


def _first_call(text: str, tools: Mapping[str, Tool]) -> _Found | None:
    for opening in _OPENING.finditer(text, past_reasoning(text)):
        start = opening.start()
        quoted = text.count("```", 0, start) % 2
        if quoted or (opening["name"] is not None and opening["name"] not in tools):
            continue
        if brace := TO_JSON.match(text, start):
            end = closing(text, brace.end()) or len(text)
        else:
            close = _CLOSE.search(text, start)
            end = close.end() if close else len(text)
        trailer = _TRAILER.match(text, end)
        return _Found(start, trailer.end() if trailer else end, bool(_ANOTHER.search(text, end)))
    return None


def _thought_and_answer(text: str) -> tuple[str, str]:
    start = past_reasoning(text)
    reply = text[start:].strip().removesuffix("\n</think>").rstrip()
    # The app's own notes speak of this label, and the model may take it up.
    label = _LABELLED.match(reply)
    thought = text[:start] + (label[1] or "" if label else "")
    return clean_thought(thought), reply[label.end() :] if label else reply
