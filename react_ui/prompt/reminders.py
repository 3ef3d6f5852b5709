"""What a small model is reminded of before each turn, where its profile asks for that.

It heeds the last lines that it read far more than its system prompt.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date

from react_ui.prompt.words import today_is
from react_ui.run import Step
from react_ui.tools.tool import Tool

_SHORT_QUESTION_CHARACTERS = 200
_RECORD_CHARACTERS = 600  # anything longer is prose or a table, not one record
_MOST_CODES = 5
_MOST_TOOLS_LISTED = 12
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])(?=.)")
# Such as T-02 or k9; or, as a whole value, such as north_wing.
_CODE = re.compile(
    r"""(?<![\w-])[A-Za-z][\w-]*\d[\w-]*+(?!["']?:)|(?<=["'])[a-z]+_\w+(?=["'](?!:))""", re.ASCII
)


def before_question(tools: Mapping[str, Tool], today: date, first: bool) -> str:
    """After the question, it would draw the answer into English."""
    if not 0 < len(tools) <= _MOST_TOOLS_LISTED or any(tool.needs for tool in tools.values()):
        return ""
    if any(tool.looks_up for tool in tools.values()):
        return (
            f"(Your tools: {_signatures(tools.values())}. They know names and codes that you do"
            " not. If you need one, start with the tool whose input is in the question, and pass it"
            " every detail of the question that it takes.)"
        )
    memory = (
        "This is the user's first message." if first else "You remember what the user said above."
    )
    return (
        f"(Your only tools are {' and '.join(tools)}, for working things out. They cannot search,"
        f" send or set anything, so answer from what you know. {today_is(today)} {memory}"
        " Go step by step, and give the final answer in the language of the question below.)"
    )


def after_observation(question: str, steps: Sequence[Step], tools: Mapping[str, Tool]) -> str:
    """Follows the observation of the last of `steps`."""
    looks_up = any(tool.looks_up for tool in tools.values())
    lines = list(_about_look_ups(question, steps, tools)) if looks_up else []
    asked = (
        question
        if len(question) <= _SHORT_QUESTION_CHARACTERS
        else _SENTENCE_END.split(question)[-1]
    )
    if len(asked) <= _SHORT_QUESTION_CHARACTERS:
        lines += [f"The question was: {asked}"]
    return "\n".join(lines)


def _about_look_ups(
    question: str, steps: Sequence[Step], tools: Mapping[str, Tool]
) -> Iterator[str]:
    step, listable = steps[-1], len(tools) <= _MOST_TOOLS_LISTED
    if step.status == "done":
        if codes := _new_codes(question, steps, tools):
            yield f"That is the record that you asked for. It refers to {', '.join(codes)} by code."
            yield "A code is never the answer: look up the one that you need."
        if listable:
            yield f"If you need more, use one of: {_signatures(tools.values())}."
        return
    tried = {each.tool for each in steps}
    untried = [tool for tool in tools.values() if tool.looks_up and tool.name not in tried]
    yield "Do not give up yet. If that names a better input, use the same tool again with it."
    if untried and listable:
        yield "Otherwise it was the wrong tool for what you have, so try one of these:"
        yield from (f"- {tool.signature}: {tool.description}" for tool in untried)


def _signatures(tools: Iterable[Tool]) -> str:
    return ", ".join(tool.signature for tool in tools)


def _new_codes(question: str, steps: Sequence[Step], tools: Mapping[str, Tool]) -> list[str]:
    """Those in the last result that the user did not give, and that have not been looked up."""
    tool, result = tools.get(steps[-1].tool or ""), steps[-1].observation or ""
    if not tool or not tool.looks_up or len(result) > _RECORD_CHARACTERS:
        return []
    known = question + "".join(str(step.arguments) for step in steps if step.status == "done")
    codes = [code for code in dict.fromkeys(_CODE.findall(result)) if code not in known]
    return codes[:_MOST_CODES]
