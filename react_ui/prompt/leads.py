"""Which values in the question and the results so far would fit which tools.

A small model loses track of this, and passes a code to the wrong tool or gives it as the answer.
Only those and the tools' own names are read, and the model still chooses what to do.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches

from pydantic import JsonValue
from pydantic_core import from_json

from react_ui.run import Step
from react_ui.step import Returned
from react_ui.tools.tool import Tool

_RECORD_CHARACTERS = 600  # anything longer is prose or a table, not one record
_MOST_FOR_A_TOOL = 3
_NEAR = 0.8  # how alike a misspelt name and the right one are, at least
# Such as T-02 or k9; or, as a whole value, such as north_wing.
_CODE = re.compile(
    r"""(?<![\w-])[A-Za-z][\w-]*\d[\w-]*+(?!["']?:)|(?<=["'])[a-z]+_\w+(?=["'](?!:))""", re.ASCII
)
_TAKES_ID = re.compile(r"(^|_)(id|code|key|ref|reference)$|Id$")
_DIGITS = re.compile(r"\d+")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_USUAL_NUMBERS = (*range(32), 52, 60, 100, 365, 1000)  # counts in words, and units
_WORD = re.compile(r"[A-Z]?[a-z]+")
_SAYS_NOTHING = {"id", "code", "name", "number", "get", "find", "by", "to", "of", "for"}


def leads(question: str, steps: Sequence[Step], tools: Mapping[str, Tool]) -> dict[str, list[str]]:
    """By tool name, the values that it has not been given yet. The newest come first."""
    takers = [
        tool
        for tool in tools.values()
        if tool.only_looks_up and len(tool.required) == 1 and not tool.browses_web
    ]
    pairs: list[tuple[Tool, str]] = []
    for step in reversed(steps):
        record = _record(step, tools)
        if step.status == "done":
            pairs += _codes_with_takers(step, record, steps, takers)
        else:
            pairs += _better_inputs(step, record, takers)
    found: dict[str, list[str]] = {}
    for tool, value in [*pairs, *_unused_codes(question, steps, takers)]:
        tried = [_input(each, tool) for each in steps if each.tool == tool.name]
        values = found.get(tool.name, [])
        if value not in [*tried, *values] and len(values) < _MOST_FOR_A_TOOL:
            found[tool.name] = [*values, value]
    return found


def takers_of_names(tools: Mapping[str, Tool]) -> list[Tool]:
    """Where some tools need an id, those that can start from plain words."""
    finders = [tool for tool in tools.values() if tool.only_looks_up and tool.required]
    plain = [tool for tool in finders if not any(map(_TAKES_ID.search, tool.required))]
    if len(plain) == len(finders):
        return []
    return [
        tool
        for tool in plain
        if not tool.browses_web and all(_is_free_text(tool, name) for name in tool.required)
    ]


def _is_free_text(tool: Tool, name: str) -> bool:
    field = tool.parameters[name]
    return field.get("type") == "string" and not field.keys() & {"enum", "format"}


def new_codes(question: str, steps: Sequence[Step], tools: Mapping[str, Tool]) -> list[str]:
    """Those in the last result that the user did not give, and that have not been looked up."""
    known = question + "".join(str(step.arguments) for step in steps if step.status == "done")
    codes = dict.fromkeys(_CODE.findall(_record(steps[-1], tools)))
    return [code for code in codes if not re.search(rf"{re.escape(code)}(?!\d)", known)]


def guessed_numbers(question: str, steps: Sequence[Step], tools: Mapping[str, Tool]) -> list[str]:
    """Those in the last step's sum that neither the question nor any result has."""
    *earlier, last = steps
    tool = tools.get(last.tool or "")
    if not tool or tool.looks_up or tool.changes_things or tool.language:
        return []
    given = " ".join([question, *(step.observation or "" for step in earlier)])
    known = {*map(float, _NUMBER.findall(f"{given} {given.replace(',', '')}")), *_USUAL_NUMBERS}
    used = dict.fromkeys(_NUMBER.findall(" ".join(map(str, last.arguments.values()))))
    # One with a point is more often a percentage, written another way.
    return [number for number in used if number.isdigit() and float(number) not in known]


def _record(step: Step, tools: Mapping[str, Tool]) -> str:
    if not isinstance(state := step.state, Returned) or state.tool not in tools:
        return ""
    is_record = tools[state.tool].looks_up and len(state.observation) <= _RECORD_CHARACTERS
    return state.observation if is_record else ""


def _input(step: Step, tool: Tool) -> str:
    return str(step.arguments.get(tool.required[0]))


def _codes_with_takers(
    step: Step, record: str, steps: Sequence[Step], takers: Sequence[Tool]
) -> Iterator[tuple[Tool, str]]:
    """A code fits a tool that has taken one of its shape, or else one named like its label, or
    else any that takes an id and has not been used."""
    others = [tool for tool in takers if tool.name != step.tool]
    fits = {
        code: [tool for tool in takers if _has_taken_the_like(tool, code, steps)]
        or [tool for tool in others if _words(label) & _words(tool.name, *tool.required)]
        for label, code in _labelled_codes(record, step.tool or "")
        if code not in step.arguments.values()
    }
    busy = {tool.name for tools in fits.values() for tool in tools}
    busy |= {each.tool for each in steps if each.tool and each.status == "done"}
    spare = [
        tool for tool in others if tool.name not in busy and _TAKES_ID.search(tool.required[0])
    ]
    for code, tools in fits.items():
        yield from ((tool, code) for tool in tools or spare)


def _unused_codes(
    question: str, steps: Sequence[Step], takers: Sequence[Tool]
) -> Iterator[tuple[Tool, str]]:
    """A code that the user gave fits a tool whose input is named like the words before it, or else,
    while nothing has been found, any that takes an id."""
    done = [step for step in steps if step.status == "done"]
    used = {str(value) for step in done for value in step.arguments.values()}
    by_id = [tool for tool in takers if _TAKES_ID.search(tool.required[0])]
    for label, code in _labelled_codes(question[:_RECORD_CHARACTERS], ""):
        named = [
            tool
            for tool in takers
            if _words(label) & _words(*tool.required, tool.name if tool in by_id else "")
        ]
        if code not in used:
            yield from ((tool, code) for tool in named or ([] if done else by_id))


def _labelled_codes(record: str, source: str) -> Iterator[tuple[str, str]]:
    """The label is a code's key, or the words before it, or else the tool that gave it."""
    try:
        leaves = list(_leaves(source, from_json(record)))
    except ValueError:
        leaves = [(source, record)]
    for key, text in leaves:
        if _is_code(text):
            yield key, text
        else:
            for code in _CODE.finditer(text):
                yield " ".join(text[: code.start()].split()[-2:]) or key, code[0]


def _leaves(key: str, value: JsonValue) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for inner, each in value.items():
            yield from _leaves(inner, each)
    elif isinstance(value, list):
        for each in value:
            yield from _leaves(key, each)
    elif isinstance(value, str):
        yield key, value


def _words(*names: str) -> set[str]:
    words = _WORD.findall(" ".join(names))
    return {word.lower().removesuffix("s") for word in words} - _SAYS_NOTHING


def _has_taken_the_like(tool: Tool, code: str, steps: Sequence[Step]) -> bool:
    """A reply with no code in it may be a polite "not found", so it proves nothing."""
    return any(
        _DIGITS.sub("0", _input(step, tool)) == _DIGITS.sub("0", code)
        for step in steps
        if step.tool == tool.name and step.status == "done" and _CODE.search(step.observation or "")
    )


def _better_inputs(step: Step, error: str, takers: Sequence[Tool]) -> Iterator[tuple[Tool, str]]:
    """For a name that failed: the code that the error pairs it with, or else a near spelling.

    A code that is nearly right is some other thing's, so none is offered for one.
    """
    for tool in takers:
        if tool.name == step.tool and not _CODE.fullmatch(given := _input(step, tool)):
            clauses = [each for each in re.split(r"[,;\n]|\. ", error) if given and given in each]
            words = [re.findall(r"[\w-]+", each.replace(given, "")) for each in clauses]
            paired = [word for each in words if len(each) <= 4 for word in each if _is_code(word)]
            yield from ((tool, each) for each in paired[:1] or _near(given, error))


def _near(name: str, text: str) -> list[str]:
    words, length = re.findall(r"[\w-]+", text.replace(name, "")), len(name.split())
    phrases = [" ".join(words[start : start + length]) for start in range(len(words))]
    return get_close_matches(name, phrases, 1, _NEAR)


def _is_code(text: str) -> bool:
    return text in _CODE.findall(f'"{text}"')
