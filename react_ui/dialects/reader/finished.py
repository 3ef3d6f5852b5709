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
    squash,
    take_apart,
)
from react_ui.dialects.reader.extents import CALLED
from react_ui.dialects.reader.labels import clean_thought, label_at
from react_ui.dialects.reader.layout import NO_TOOL, Layout, lay_out
from react_ui.dialects.reader.literals import STRING, closing, decode, is_closed
from react_ui.tools.tool import Arguments, Tool

# What is left when a server cuts the turn part of the way through its stop word.
_HALF_STOP = re.compile(
    r"\n[ \t]*+[*#]*+[ ]?(?:Obs(?:e(?:r(?:v(?:a(?:t(?:i(?:on?)?)?)?)?)?)?)?|OBSERVATION)"
    r"(?:[ ]\d++)?\**+\s*+\Z"
)
_CONCLUSION = re.compile(r"(?:(?:so|therefore|thus),? )?(?:the|my) (?:final )?answer is\b.+", re.I)
_ANSWER_KEY = re.compile(r"(?:final_answer|answer|text|response|result|content)\s*+=\s*+")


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
    layout = _lay_out_finished(text)
    end = len(text[: layout.extent.end].rstrip())
    if not tools and (whole := _bare_reply(text)):
        return whole
    thought = clean_thought(layout.thought)
    try:
        if layout.kind == "prose":
            return _from_prose(layout, tools, end)
        if layout.kind == "answer":
            return _answer(thought, layout.extent.body, end)
        call = take_apart(layout.extent.body, layout.extent.input)
        return from_call(call, thought or call.thought, tools, end)
    except Unreadable as problem:
        return Retry(clean_thought(text) if layout.kind == "prose" else thought, str(problem), end)


def _lay_out_finished(text: str) -> Layout:
    if half_stop := _HALF_STOP.search(text):
        layout = lay_out(text[: half_stop.start()] + "\n")
        body = layout.extent.body
        # A longer answer may be a list, of which this is the last item.
        is_short = layout.kind == "answer" and "\n" not in body and not body.endswith(":")
        if layout.kind == "action" or is_short:
            return layout
    return lay_out(text + "\n")  # the last line is now known to be whole


def _bare_reply(text: str) -> Answer | None:
    """A model with no tools was told of no format, so labels further down are its own prose."""
    thought, body = "", text.strip()
    if think := re.match(r"(<think>.*?)(?:</think>|\Z)|(.*?\n)</think>", body, re.S):
        thought, body = clean_thought(think[0]), body[think.end() :].strip()
    label = label_at(body, 0)
    if not body or (label and label.kind in ("thought", "action", "final")):
        return None
    return Answer(thought, body, len(text.rstrip()))


def _answer(thought: str, text: str, end: int) -> Answer:
    if not text.strip():
        raise Unreadable("The final answer is empty. Write the answer after its label.")
    return Answer(thought, text.strip().replace("\r\n", "\n"), end)


def _from_prose(layout: Layout, tools: Mapping[str, Tool], end: int) -> Action | Answer:
    prose = layout.extent.body.strip()
    before, _, last = prose.rpartition("\n")
    thought = clean_thought(layout.thought + before)
    called = CALLED.match(last)
    if called and called["name"] in tools and closing(last, called.end()) == len(last.rstrip("`")):
        return from_call(take_apart(last, None), thought, tools, end)
    kinds = {label.kind for line in prose.split("\n") if (label := label_at(line, 0))}
    if "input" in kinds and "```" not in prose:
        raise Unreadable("There is an input but no action. Name the tool first.")
    first = label_at(re.sub(r"\A```\w*+\s*+", "", prose), 0)
    unfinished = "thought" in kinds and ("```" not in prose or first)
    if unfinished and _CONCLUSION.match(last):
        return _answer(thought, last, end)
    if unfinished or (first and first.kind == "observation") or not prose.strip("`"):
        raise Unreadable("There is no action and no final answer. Write one of them.")
    return _answer(clean_thought(layout.thought), prose, end)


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
    name = written.strip().partition("\n")[0].strip()
    if name in tools:
        return tools[name]
    bare = re.sub(
        r"\A(?:(?:use|call|using)[ ](?:the[ ])?|the[ ]|(?:functions|tools?)\.)|[ ]tool\W*+\Z",
        "",
        name,
        flags=re.I,
    )
    for candidate in (squash(name), squash(bare)):
        matches = [tool for each, tool in tools.items() if squash(each) == candidate]
        if len(matches) == 1:
            return matches[0]
    return None


def _answer_text(given: object) -> str:
    if isinstance(given, Written):
        text = given.text.strip()
        if re.match(r"""\{\s*+["']""", text):
            return _answer_text(leading_value(text))
        key = _ANSWER_KEY.match(text)
        text = text[key.end() :] if key else text
        string = STRING.fullmatch(text)
        return decode(string) if string and is_closed(string) else text
    if isinstance(given, dict) and len(given) == 1:
        [(name, value)] = given.items()
        if _ANSWER_KEY.match(f"{name}="):
            return _answer_text(value)
    if given is None or given == {}:
        return ""
    return given if isinstance(given, str) else json.dumps(given, ensure_ascii=False, default=str)
