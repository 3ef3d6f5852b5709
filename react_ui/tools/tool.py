"""A typed function becomes a Tool: its signature gives the prompt text, checks and grammar."""

import inspect
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar, get_type_hints

from pydantic import ConfigDict, Field, ValidationError, create_model

from react_ui.errors import InputError, explain_invalid
from react_ui.run import Attachment, Picture, Source, Step
from react_ui.tools.docstrings import described

Arguments = dict[str, Any]
# Whose text a tool gives. It decides whether a URL in that text could be the model's invention.
Gives = Literal[
    "own_data",  # which may include whatever any earlier call gave it to store
    "anything",  # the model can make it write any text at all
    "search_results",  # text that others wrote, and perhaps the query
    "page",  # only text that others wrote
]
_Function = TypeVar("_Function", bound=Callable[..., object])
_CHANGES_THINGS = "react_ui_changes_things"  # an attribute, which functools.wraps carries along


class ToolError(Exception):
    """An expected failure. The message becomes the observation, so it says what to try."""


@dataclass(frozen=True)
class ToolContext:
    """Passed to a parameter of this type, which the model never sees."""

    questions: tuple[str, ...] = ()  # all that the user typed in this conversation
    steps: tuple[Step, ...] = ()  # the conversation's earlier steps, oldest first
    time_zone: str | None = None  # the visitor's, if it is not this machine's
    files: tuple[Attachment, ...] = ()
    cancelled: threading.Event = field(default_factory=threading.Event)  # stopped or timed out
    tools_give: Mapping[str, Gives] = field(default_factory=dict)  # by the names in `steps`


@dataclass(frozen=True)
class ToolResult:
    """What a tool returns when text is not enough."""

    text: str
    sources: tuple[Source, ...] = ()
    pictures: tuple[Picture, ...] = ()
    memory: object = None  # a later call finds it in `context.steps[i].memory.value`
    failed: bool = False


@dataclass(frozen=True)
class Appearance:
    """How the page shows a tool to someone who has never programmed."""

    name: str
    did: str  # the title of its card
    detail: Literal["input", "result", "equation", "input_and_news"]  # what follows that title
    gives_code: bool = False  # its result is set in a fixed-width font


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    schema: Mapping[str, Any]  # JSON Schema of the arguments
    check: Callable[[Arguments], Arguments]  # gives JSON values, or raises ToolError
    call: Callable[[Arguments, ToolContext], object]
    needs: Literal["table", "document"] | None = None  # to be attached, or it is not offered
    looks_up: bool = True  # it knows things beyond its input and the attached files
    changes_things: bool = False  # so each call waits for the user to allow it
    leaves_machine: bool = False  # it sends its input to another machine
    browses_web: bool = False  # so it starts switched off, unless --web is given
    keeps_variables: bool = False  # from one call to the next, which a restart loses
    gives: Gives = "own_data"
    # Only a built-in tool has one, since a saved run is drawn from its tools' names alone.
    appearance: Appearance | None = None
    language: str | None = None  # its one argument is code, written in a fenced block
    seconds: float = 30.0

    @property
    def parameters(self) -> Mapping[str, Mapping[str, Any]]:
        parameters: Mapping[str, Mapping[str, Any]] = self.schema.get("properties", {})
        return parameters

    @property
    def required(self) -> tuple[str, ...]:
        return tuple(self.schema.get("required", ()))

    @property
    def text_parameter(self) -> str | None:
        """The name of the only parameter, if that is free text and so needs no quoting."""
        if len(self.parameters) != 1:
            return None
        [(name, schema)] = self.parameters.items()
        return name if schema.get("type") == "string" and "enum" not in schema else None

    @property
    def only_looks_up(self) -> bool:
        return self.looks_up and not self.changes_things

    @property
    def signature(self) -> str:
        return f"{self.name}({', '.join(self.parameters)})"


def changes_things(function: _Function) -> _Function:
    """Marks a function, so that each call of it waits for the user to allow it."""
    vars(function)[_CHANGES_THINGS] = True
    return function


def make_tool(function: Callable[..., object], **options: Any) -> Tool:
    """`options` set or replace fields of the Tool."""
    name = options.get("name") or function.__name__
    hints = get_type_hints(function, include_extras=True)
    context_names = [each for each, hint in hints.items() if hint is ToolContext]
    fields: dict[str, Any] = {}
    for index, parameter in enumerate(inspect.signature(function).parameters.values()):
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise InputError(f"The tool {name} must take named parameters, unlike {parameter}.")
        if parameter.name not in context_names:
            default = ... if parameter.default is parameter.empty else parameter.default
            # An alias lets a parameter share a name with one of pydantic's, such as "schema".
            aliased = Field(default, alias=parameter.name)
            fields[f"p{index}"] = (hints.get(parameter.name, str), aliased)
    config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)
    model = create_model(name, __config__=config, **fields)

    def check(arguments: Arguments) -> Arguments:
        try:
            checked = model.model_validate(arguments)
        except ValidationError as error:
            raise ToolError(explain_invalid(error)) from None
        return dict(checked.model_dump(mode="json", by_alias=True, exclude_unset=True))

    def call(arguments: Arguments, context: ToolContext) -> object:
        typed = {
            str(model.model_fields[key].alias): value
            for key, value in model.model_validate(arguments)
        }
        return function(**typed, **dict.fromkeys(context_names, context))

    description, schema = described(inspect.getdoc(function) or "", model.model_json_schema())
    derived: dict[str, Any] = {
        "name": name,
        "description": description,
        "changes_things": hasattr(function, _CHANGES_THINGS),
    }
    return Tool(schema=schema, check=check, call=call, **derived | options)


def any_looks_up(tools: Mapping[str, Tool]) -> bool:
    return any(tool.looks_up for tool in tools.values())
