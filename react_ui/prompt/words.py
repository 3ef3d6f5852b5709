"""The words that the app says to the model."""

from collections.abc import Mapping, Sequence
from datetime import date

from react_ui.dialects.formats import Dialect
from react_ui.dialects.turn import ANSWER_LABEL
from react_ui.prompt.tool_list import describe_tools
from react_ui.tools.tool import Tool

MUST_ANSWER = (
    f"You cannot use any more tools. Give your {ANSWER_LABEL} now."
    " If you have not found the answer, say so."
)
CUT_OFF = "Your reply went on too long and was cut off, so nothing ran. Think briefly, then act."
NO_STEPS_LEFT = "No more actions were allowed, so nothing ran."
DENIED = "The user did not allow this, so it was not done. Tell them so, and do not try it again."
STOPPED = "[The user stopped this reply before it was finished.]"
FAILED = "[This reply failed before it was finished.]"
SUMMARISE = (
    "Before you go on, write one short thought that lists the facts and numbers that you have"
    " found so far. Do not plan, act or work out anything new."
)

_ALONE = "You are a helpful assistant. Answer in the language that the user writes in."
_ROLE = "You are a helpful assistant. You work step by step, and use a tool when you need one."
_AFTER_EXAMPLES = (
    "The examples never happened, so do not mention them. You have not talked with this user"
    " before. The real conversation begins now."
)
_RULES = """Rules:
- In each thought, say briefly what you have learnt and what you still need.
- Take a tool's inputs from the question or an observation. Never make one up, and leave out \
optional ones that were not asked for.
- The user does not know codes or ids. When a result gives one, look it up with the matching tool.
- After an error, read what it says and try something different.
- For a word problem, go step by step with the numbers, then check the whole sum with a tool.
- Chat, writing, general knowledge and questions about you need no tool.
- If no tool can find or do something, such as live news, prices or rates, say so. You know \
about the user only what they have told you. Never claim to have done what no tool did.
- Write the final answer in the language of the question."""


def system_prompt(
    dialect: Dialect,
    tools: Mapping[str, Tool],
    examples: Sequence[str],
    instructions: str,
    today: date,
) -> str:
    """What changes least comes first, because the model reads again from the first change."""
    parts = [_ALONE]
    if tools:
        parts = [_ROLE, format_reminder(dialect), _RULES]
        if examples:
            parts += ["Here are some made-up examples."]
            parts += [f"<example>\n{example}\n</example>" for example in examples]
        parts += [f"Your tools:\n{describe_tools(tools.values())}"]
    begins = _AFTER_EXAMPLES if tools and examples else "The real conversation begins now."
    closing = f"{today_is(today)} {begins}"
    return "\n\n".join(filter(None, [*parts, instructions.strip(), closing]))


def today_is(today: date) -> str:
    return f"Today is {today:%A} {today.day} {today:%B %Y}."


def format_reminder(dialect: Dialect) -> str:
    return (
        f"To use a tool, write:\nThought: your reasoning\n{dialect.template}\n\n"
        f"To reply to the user, write:\nThought: your reasoning\n{ANSWER_LABEL} your whole reply"
    )


def repeated(observation: str) -> str:
    return (
        f"You already did exactly this, and got: {observation}\n"
        "Do something different, or give your final answer."
    )
