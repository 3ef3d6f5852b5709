"""What a visitor can set running. Each command gives an entry, with the runs to carry on."""

from collections.abc import Mapping
from typing import Any, Literal

import json5
from pydantic import Field, JsonValue

from react_ui.agent.conversation import new_run, open_files
from react_ui.errors import InputError
from react_ui.run import Run
from react_ui.settings import MAX_QUESTION_CHARACTERS, Settings, check_question, whole_characters
from react_ui.tools.tool import Tool, ToolError
from react_ui.ui.conversations import TIMES, Conversation, Entry
from react_ui.ui.listed_models import ListedModels
from react_ui.ui.messages import fields_at_fault
from react_ui.values import Value


class Sent(Value):
    """What the page sends with each command."""

    key: str
    model: str | None = None  # the one that is picked, or that "other_model" is to try
    tools: tuple[str, ...] = ()
    time_zone: str | None = None
    pause: bool = False


class Typing(Sent):
    """A question is on its way, so the model can read what comes before it."""

    do: Literal["typing"]


class Ask(Sent):
    do: Literal["ask"]
    question: str


class AskAgain(Sent):
    do: Literal["retry", "five_times", "no_tools", "other_model"]
    entry: str


class _AtStep(Sent):
    entry: str
    step: int = Field(ge=0)


class GoOn(_AtStep):
    do: Literal["go_on", "allow", "deny"]

    @property
    def allow(self) -> bool | None:
        return {"allow": True, "deny": False}.get(self.do)


class ChangeResult(_AtStep):
    do: Literal["what_if"]
    observation: str


class ChangeAction(_AtStep):
    do: Literal["what_if"]
    tool: str
    arguments: dict[str, str] = Field(default_factory=dict)


Command = Ask | AskAgain | GoOn | ChangeResult | ChangeAction


def begin(
    command: Command, conversation: Conversation, settings: Settings, models: ListedModels
) -> Entry:
    """Changes nothing if it raises InputError."""
    model = models.chosen(command.model)
    if isinstance(command, Ask):
        question, unsent = check_question(command.question), dict(conversation.unsent)
        run = new_run(question, settings, list(unsent.values()), conversation.history())
        entry = conversation.add(Entry("asked", [run.but(model=model)]))
        for id in unsent:
            conversation.unsent.pop(id, None)
        return entry

    source = conversation.entry(command.entry)
    turn, original = source.turn, source.turn.run

    def again(chosen: Settings) -> Run:
        files = open_files([original])
        return new_run(original.question, chosen, files, conversation.history(turn)).but(
            model=model
        )

    def as_before(**changes: object) -> Run:
        """To be fair, nothing else may differ."""
        run = _with(again(settings).but(settings=original.settings), **changes)
        return run.but(today=original.today or run.today)

    # A run that goes on keeps its settings, but must not use a tool that is now switched off.
    if isinstance(command, GoOn):
        # It names its step, so that a second press cannot reach a later action.
        waiting = ("paused" if command.do == "go_on" else "asking", command.step + 1)
        if (source.state, len(source.run.steps)) != waiting:
            raise InputError("That step is no longer waiting.")
        source.runs = [_with(source.run, tools=settings.tools)]
        return source
    if isinstance(command, ChangeResult | ChangeAction):
        fork = _with(_fork(source.run, command, conversation.tools), tools=settings.tools)
        return conversation.add(Entry("what_if", [fork], turn))

    match command.do:
        case "retry":
            if turn is not conversation.turns[-1]:
                raise InputError("Only the latest question can be asked again.")
            return conversation.retry(turn, again(settings))
        case "no_tools":
            runs = [as_before(tools=()).but(model=original.model)]
        case "other_model":  # a setting left at one model's default becomes the other's
            own, other = dict(models.defaults(original.model)), dict(models.defaults(model))
            suited = {name: other[name] for name, value in original.settings if value == own[name]}
            had = conversation.tools if original.settings.tools is None else original.settings.tools
            ticked = tuple(name for name in command.tools if name in had)
            runs = [as_before(**suited | {"tools": ticked})]
        case "five_times":
            seeds = (
                None if settings.seed is None else settings.seed ^ n << 8 for n in range(TIMES)
            )
            runs = [_with(again(settings), seed=seed) for seed in seeds]
    return conversation.add(Entry(command.do, runs, turn))


def _with(run: Run, **settings: object) -> Run:
    return run.but(settings=run.settings.model_copy(update=settings))


def _fork(run: Run, command: ChangeResult | ChangeAction, tools: Mapping[str, Tool]) -> Run:
    if command.step >= len(run.steps):
        raise InputError(f"This run has no step {command.step + 1}.", "not_found")
    if isinstance(command, ChangeResult):
        if len(command.observation) > MAX_QUESTION_CHARACTERS:
            raise InputError(
                f"A result may be at most {MAX_QUESTION_CHARACTERS:,} characters.", "too_large"
            )
        return run.with_observation(command.step, whole_characters(command.observation))
    if command.tool not in command.tools:
        raise InputError("Choose one of the tools that are ticked.")
    tool = tools[command.tool]
    arguments = {
        name: _typed(whole_characters(text), tool.parameters.get(name, {}))
        for name, text in command.arguments.items()
        if text.strip()
    }
    try:
        return run.with_action(command.step, tool.name, tool.check(arguments))
    except ToolError as error:
        wrong = fields_at_fault(error) or list(tool.parameters)
        empty = [name for name in wrong if name not in arguments]
        advice = f"Fill in {', '.join(empty)}" if empty else f"Check {', '.join(wrong)}"
        raise InputError(f"That action cannot run. {advice}.") from None


def _typed(text: str, schema: Mapping[str, Any]) -> JsonValue:
    """A form gives text. The tool's own check converts numbers, but not lists."""
    if schema.get("type") != "string" and text.lstrip().startswith(("[", "{")):
        try:
            value: JsonValue = json5.loads(text)
        except (ValueError, RecursionError):
            return text
        return value
    return text
