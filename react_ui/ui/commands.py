"""What a visitor can set running. Each command becomes an entry, and the runs that it needs."""

from collections.abc import Mapping
from typing import Any, Literal

import json5
from pydantic import Field, JsonValue

from react_ui.errors import InputError
from react_ui.run import Run, Value
from react_ui.settings import MAX_QUESTION_CHARACTERS, Settings, check_question
from react_ui.tools.tool import Tool, ToolError
from react_ui.ui.conversations import Conversation, Entry

TIMES = 5


class Command(Value):
    key: str
    do: Literal["ask", "retry", "go_on", "what_if", "five_times", "no_tools"]
    tools: tuple[str, ...] = ()
    time_zone: str | None = None
    pause: bool = False
    question: str = ""
    entry: str = ""
    step: int = Field(default=0, ge=0)
    tool: str = ""
    arguments: dict[str, str] = Field(default_factory=dict)
    observation: str | None = Field(default=None, max_length=MAX_QUESTION_CHARACTERS)


def begin(
    command: Command, conversation: Conversation, settings: Settings, tools: Mapping[str, Tool]
) -> tuple[Entry, list[Run]]:
    """Changes nothing if it raises InputError."""
    if command.do == "ask":
        question = check_question(command.question)
        run = Run(question=question, settings=settings, files=tuple(conversation.unsent))
        entry = conversation.add(Entry("asked", [run]))
        conversation.unsent = []
        return entry, [run]

    source = conversation.entry(command.entry)
    turn = source.turn
    again = Run(question=turn.run.question, settings=settings, files=turn.run.files)
    if command.do in ("retry", "go_on") and source is not conversation.turns[-1]:
        raise InputError("Only the latest question can be taken up again.")
    # A run that goes on keeps its settings, but a saved file must not switch an unticked tool on.
    match command.do:
        case "retry":
            conversation.entries = [each for each in conversation.entries if each.turn is not turn]
            return conversation.add(Entry("asked", [again])), [again]
        case "go_on":
            return turn, [_with(turn.run, tools=settings.tools)]
        case "what_if":
            runs = [_with(_fork(source.run, command, tools), tools=settings.tools)]
        case "no_tools":
            runs = [_with(again, tools=())]
        case "five_times":
            seeds = (
                None if settings.seed is None else settings.seed ^ n << 8 for n in range(TIMES)
            )
            runs = [_with(again, seed=seed) for seed in seeds]
    return conversation.add(Entry(command.do, runs[:1], turn)), runs


def _with(run: Run, **settings: object) -> Run:
    return run.but(settings=run.settings.model_copy(update=settings))


def _fork(run: Run, command: Command, tools: Mapping[str, Tool]) -> Run:
    if command.step >= len(run.steps):
        raise InputError(f"This run has no step {command.step + 1}.")
    if command.observation is not None:
        return run.with_observation(command.step, command.observation)
    if command.tool not in command.tools:
        raise InputError("Choose one of the tools that are ticked under More.")
    tool = tools[command.tool]
    arguments = {
        name: _typed(text, tool.parameters.get(name, {}))
        for name, text in command.arguments.items()
        if text.strip()
    }
    try:
        return run.with_action(command.step, tool.name, tool.check(arguments))
    except ToolError as error:
        raise InputError(f"That action cannot run. {error}.") from None


def _typed(text: str, schema: Mapping[str, Any]) -> JsonValue:
    """A form gives text. The tool's own check converts numbers, but not lists."""
    if schema.get("type") != "string" and text.lstrip().startswith(("[", "{")):
        try:
            value: JsonValue = json5.loads(text)
        except (ValueError, RecursionError):
            return text
        return value
    return text
