"""What a small model is reminded of before each turn, where its profile asks for that.

It heeds the last lines that it read far more than its system prompt.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date

from react_ui.prompt.leads import guessed_numbers, leads, new_codes, takers_of_names
from react_ui.prompt.words import today_is
from react_ui.run import Step
from react_ui.tools.tool import Tool, any_looks_up

_SHORT_QUESTION_CHARACTERS = 200
_MOST_CODES = 5
_MOST_TOOLS_LISTED = 12
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])(?=.)")


def before_question(
    tools: Mapping[str, Tool], today: date, first: bool, writes_thoughts: bool
) -> str:
    """After the question, it would draw the answer into English."""
    if not 0 < len(tools) <= _MOST_TOOLS_LISTED or any(tool.needs for tool in tools.values()):
        return ""
    memory = (
        "This is the user's first message, so you have not talked before."
        if first
        else "You remember what the user said above."
    )
    begin = 'Begin your first thought with "This asks for"'
    if any_looks_up(tools):
        starts = " or ".join(tool.signature for tool in takers_of_names(tools))
        sentences = [
            today_is(today),
            "Answer chat, general knowledge and questions about you yourself, in the language of"
            f" the question. Your tools: {_signatures(tools.values())}. They know names and codes"
            " that you do not. If you need one, start with the tool whose input is in the question,"
            " and pass it every detail of the question that it takes.",
            f"If the question has a name but no code, start with {starts}." if starts else "",
            "You cannot send, set or do anything unless a tool does it.",
            memory,
            f"{begin}, and say whether the tools are about that." if writes_thoughts else "",
        ]
    else:
        sentences = [
            f"Your only tools are {' and '.join(tools)}. Use them for sums, dates, and the letters"
            " in a word. They cannot search, send or set anything, so chat, write and answer from"
            " what you know without them.",
            today_is(today),
            memory,
            "Go step by step, and give the final answer in the language of the question below.",
            f"{begin}. For a word problem, then work out each step in a numbered list."
            if writes_thoughts
            else "",
        ]
    return f"({' '.join(filter(None, sentences))})"


def after_observation(question: str, steps: Sequence[Step], tools: Mapping[str, Tool]) -> str:
    """Follows the observation of the last of `steps`."""
    if steps[-1].status == "denied":  # it is to report that, and not to go back to the question
        return ""
    asked = (
        question
        if len(question) <= _SHORT_QUESTION_CHARACTERS
        else _SENTENCE_END.split(question)[-1]
    )
    lines = [f"The question was: {asked}"] if len(asked) <= _SHORT_QUESTION_CHARACTERS else []
    if any_looks_up(tools):
        if steps[-1].status == "done":
            lines += _after_a_result(question, steps, tools)
        elif steps[-1].status != "tool_error":
            lines += _after_a_slip(question, steps, tools)
        elif (failed := tools.get(steps[-1].tool or "")) and failed.looks_up:
            # A sum that failed needs no other tool.
            lines += _after_a_failure(question, steps, tools)
    return "\n".join(lines)


def _after_a_result(
    question: str, steps: Sequence[Step], tools: Mapping[str, Tool]
) -> Iterator[str]:
    fitting, codes = leads(question, steps, tools), new_codes(question, steps, tools)[:_MOST_CODES]
    if len(tools) <= _MOST_TOOLS_LISTED:
        yield f"Your tools: {_signatures(tools.values())}."
    if changing := [tool.name for tool in tools.values() if tool.changes_things]:
        yield f"Use {' or '.join(changing[:_MOST_TOOLS_LISTED])} only if the question says to."
    if codes:
        yield (
            f"The user cannot read codes such as {' or '.join(codes)},"
            " so look up the one that you need."
        )
    if fitting and (guessed := guessed_numbers(question, steps, tools)):
        yield (
            f"Neither the question nor a result gave {' or '.join(guessed)}."
            " If that was a guess, look up the real number and do the sum again."
        )
    if fitting:
        yield "If something is still missing, these calls fit what you have found:"
        yield from _calls(fitting, tools)


def _after_a_failure(
    question: str, steps: Sequence[Step], tools: Mapping[str, Tool]
) -> Iterator[str]:
    failed, fitting = steps[-1].tool, leads(question, steps, tools)
    if failed in fitting:
        yield "Do not give up yet. You can go on with:"
        yield from _calls(fitting, tools)
        return
    yield f"Do not give up yet. If that names a better input, use {failed} again with it."
    if others := [*_calls(fitting, tools), *_untried(steps, fitting, tools)]:
        yield "Otherwise it was the wrong tool for what you have, so try one of these:"
        yield from others


def _after_a_slip(question: str, steps: Sequence[Step], tools: Mapping[str, Tool]) -> Iterator[str]:
    fitting = leads(question, steps, tools)
    if steps[-1].tool in fitting:  # the right tool, with the wrong input once more
        yield from _after_a_failure(question, steps, tools)
    elif others := [*_calls(fitting, tools), *_untried(steps, fitting, tools)]:
        yield (
            "If you can answer now, do. If not, try one of these:"
            if steps[-1].status == "repeated"
            else "Do not give up yet. Use a tool whose input is in the question or a result:"
        )
        yield from others


def _untried(
    steps: Sequence[Step], listed: Iterable[str], tools: Mapping[str, Tool]
) -> Iterator[str]:
    """A tool that failed is worth another try once a later result has brought something new."""
    done = [index for index, step in enumerate(steps) if step.status == "done"]
    tried = [*(steps[index] for index in done), *steps[max(done, default=0) :]]
    left_out = {*(step.tool for step in tried), *listed}
    for tool in tools.values() if len(tools) <= _MOST_TOOLS_LISTED else ():
        if tool.only_looks_up and tool.name not in left_out:
            yield f"- {tool.name}{_needs(tool)}: {tool.description}"


def _needs(tool: Tool) -> str:
    """Not as a signature, which a model that lacks the value would copy."""
    return f", which takes the {' and '.join(tool.required)}" if tool.required else ""


def _calls(fitting: Mapping[str, Sequence[str]], tools: Mapping[str, Tool]) -> Iterator[str]:
    for name, values in fitting.items():
        tool = tools[name]
        calls = [f'{name}({tool.required[0]}="{value}")' for value in values]
        yield f"- {' or '.join(calls)}: {tool.description}"


def _signatures(tools: Iterable[Tool]) -> str:
    return ", ".join(tool.signature for tool in tools)
