"""The words that the app says to the model."""

from collections.abc import Mapping
from decimal import Decimal

from react_ui.dialects.formats import Dialect
from react_ui.dialects.turn import ANSWER_LABEL
from react_ui.tools.tool import Tool

MUST_ANSWER = f"You cannot use any more tools. Reply now with your {ANSWER_LABEL}"
CUT_OFF = "Your reply was too long and was cut off, so nothing ran. Keep it shorter."
NO_STEPS_LEFT = "No more actions were allowed, so nothing ran."
STEP_BY_STEP = "Solve problems step by step."
SUMMARISE = (
    "Summarise these working notes in one or two short sentences. Keep the facts and numbers"
    " that were found. Do not work out anything new."
)


def system_prompt(dialect: Dialect, tools: Mapping[str, Tool], instructions: str) -> str:
    parts = ["You are a helpful assistant. Answer in the language that the user writes in."]
    if tools:
        listed = "\n".join(f"- {_signature(tool)}: {tool.description}" for tool in tools.values())
        offer = f"Reply to small talk and general knowledge directly. For the rest, use:\n{listed}"
        parts += [offer, format_reminder(dialect)]
    return "\n\n".join(filter(None, [*parts, instructions.strip()]))


def format_reminder(dialect: Dialect) -> str:
    return (
        f"To use a tool, write:\nThought: your reasoning\n{dialect.template}\n\n"
        f"To reply to the user, write:\n{ANSWER_LABEL} your reply"
    )


def repeated(observation: str) -> str:
    return (
        f"You already did exactly this, and got: {observation}\n"
        f"Do something different, or give your {ANSWER_LABEL}"
    )


def second_look(result: Decimal) -> str:
    """With its commas, because putting them in is where digits most often get lost."""
    return f"Look again: the result is {result:,}. If that is the answer, give it exactly."


def _signature(tool: Tool) -> str:
    """Names and choices only: shown a schema, a small model writes the schema back."""
    parameters = [
        f"{name}: {' or '.join(map(str, schema['enum']))}" if "enum" in schema else name
        for name, schema in tool.parameters.items()
    ]
    return f"{tool.name}({', '.join(parameters)})"
