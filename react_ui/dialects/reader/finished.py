"""Reads a finished turn as an action, an answer, or a request to try again."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass

from react_ui.dialects.reader.arguments import fit
from react_ui.dialects.reader.calls import (
    ANSWER_NAMES,
    Unreadable,
    Written,
    WrittenCall,
    leading_value,
    take_apart,
)
from react_ui.dialects.reader.labels import NO_TOOL, clean_thought, label_at, past_reasoning, squash
from react_ui.dialects.reader.layout import Layout, lay_out
from react_ui.dialects.reader.literals import STRING, decode, is_unclosed
from react_ui.tools.tool import Arguments, Tool

# What is left when a server cuts the turn part of the way through its stop word.
_HALF_STOP = re.compile(r"\n\**+Observ(?:ation)?\s*+\Z")
_FENCED = re.compile(r"^```.*?^```", re.S | re.M)
_PART_OF_A_STEP = re.compile(r"^\W*+(?:thought|observation)\W{0,2}:|action.?input", re.I | re.M)


@dataclass(frozen=True)
class Action:
    thought: str
    tool: str
    arguments: Arguments  # they have passed the tool's check
    end: int  # where the turn properly ends in the text


@dataclass(frozen=True)
class Answer:
    thought: str
    text: str
    end: int


@dataclass(frozen=True)
class Retry:
    thought: str
    problem: str  # what the model should fix
    end: int


def read(text: str, tools: Mapping[str, Tool]) -> Action | Answer | Retry:
    if not tools and (whole := _bare_reply(text)):
        return whole
    layout = lay_out(text)
    if layout.kind == "action" and (half_stop := _HALF_STOP.search(text)):
        layout = lay_out(text[: half_stop.start()])
    thought, end = clean_thought(layout.thought), len(text[: layout.end].rstrip())
    try:
        if layout.kind == "action":
            call = take_apart(layout.body, layout.input)
            return from_call(call, thought or call.thought, tools, end)
        if layout.kind == "prose" and _is_unfinished(layout):
            thought = clean_thought(text)
            raise Unreadable("There is no action and no final answer. Write one of them.")
        return _answer(thought, layout.body, end)
    except Unreadable as problem:
        return Retry(thought, str(problem), end)


def _bare_reply(text: str) -> Answer | None:
    """A model with no tools was told of no format, so labels further down are its own prose."""
    start = past_reasoning(text)
    label = label_at(body := text[start:].strip(), 0)
    if not body or (label and label.kind in ("thought", "action", "final")):
        return None
    return Answer(clean_thought(text[:start]), body, len(text.rstrip()))


def _is_unfinished(prose: Layout) -> bool:
    """Plain text is an answer, but not if it is a step in a form that could not be read."""
    return not prose.body.strip() or bool(_PART_OF_A_STEP.search(_FENCED.sub("", prose.body)))


def _answer(thought: str, text: str, end: int) -> Answer:
    if not text.strip():
        raise Unreadable("The final answer is empty. Write the answer after its label.")
    return Answer(thought, text.strip().replace("\r\n", "\n"), end)


def from_call(
    call: WrittenCall, thought: str, tools: Mapping[str, Tool], end: int
) -> Action | Answer:
    if tool := _find_tool(call.name, tools):
        return Action(thought, tool.name, fit(tool, call.given), end)
    if squash(call.name) in ANSWER_NAMES:
        return _answer(thought, _answer_text(call.given), end)
    if not tools:
        raise Unreadable("No tool can be used now. Give the final answer.")
    names = ", ".join(tools)
    if NO_TOOL.match(call.name):
        raise Unreadable(f"No tool was named. Use one of {names}, or give the final answer.")
    raise Unreadable(f'There is no tool called "{call.name.strip()[:60]}". The tools are: {names}.')


def _find_tool(written: str, tools: Mapping[str, Tool]) -> Tool | None:
    """Case, spacing and decoration may differ. A name that is merely similar is not a match."""
    alike = [tool for name, tool in tools.items() if squash(name) == squash(written)]
    return tools.get(written.strip()) or (alike[0] if len(alike) == 1 else None)


def _answer_text(given: object) -> str:
    if isinstance(given, Written):
        text = re.sub(r"\A\w++=", "", given.text.strip()) if given.bracketed else given.text.strip()
        if text.startswith('{"'):
            return _answer_text(leading_value(text))
        string = STRING.fullmatch(text)
        return decode(string) if string and not is_unclosed(string) else text
    if isinstance(given, dict) and len(given) == 1:
        return _answer_text(*given.values())
    if given is None or given == {}:
        return ""
    return given if isinstance(given, str) else json.dumps(given, ensure_ascii=False, default=str)
