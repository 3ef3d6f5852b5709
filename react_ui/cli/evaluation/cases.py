"""Reads a set of questions, each with its tools and what counts as right."""

import re
from datetime import date
from pathlib import Path
from typing import Any, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    JsonValue,
    StrictFloat,
    StrictInt,
    ValidationError,
    field_validator,
    model_validator,
)

from react_ui.cli.evaluation import marking
from react_ui.errors import InputError, explain_invalid
from react_ui.tools.external.foreign import tool_from_schema, tool_name
from react_ui.tools.external.plugins import load_tools
from react_ui.tools.maths.calculator import calculator
from react_ui.tools.tool import Arguments, Tool

_JSON_TYPES = {"dict": "object", "float": "number", "tuple": "array", "any": "anything"}


class Function(BaseModel):
    """A tool that is only described, in the form of the Berkeley Function Calling Leaderboard."""

    name: str
    description: str = ""
    parameters: dict[str, JsonValue] = {}


class Attempt(BaseModel):
    reply: str
    calls: list[tuple[str, Arguments]] = []
    outcome: str = "answered"
    malformed: int = 0
    denied: list[str] = []  # the tool of each action that was not allowed
    tokens: int = 0
    seconds: float
    trace: list[str] = []


class Case(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)

    id: str = ""
    question: str = Field(pattern=r"\S")
    answer: StrictInt | StrictFloat | str | None = None
    files: tuple[Path, ...] = ()
    earlier: tuple[str, ...] = ()
    no_tool: bool = False
    tools: Path | None = None
    calls: int | None = None
    want: str | None = None
    never: str | None = None
    functions: tuple[Function, ...] = ()
    call: dict[str, dict[str, JsonValue]] | None = None

    @field_validator("want", "never")
    @classmethod
    def _is_a_pattern(cls, pattern: str | None) -> str | None:
        try:
            re.compile(pattern or "")
        except re.error as error:
            raise ValueError(f"not a regular expression ({error})") from None
        return pattern

    @model_validator(mode="after")
    def _says_what_is_right(self) -> Self:
        if not self.model_fields_set & {"answer", "call", "want", "never"}:
            raise ValueError("give an answer, or null for any reply")
        return self

    def own_tools(self) -> list[Tool] | None:
        """Those that take the place of the default tools, if any do."""
        if self.tools:
            return [*load_tools(self.tools), calculator]
        return [
            tool_from_schema(
                each.name, each.description, _as_json_schema(each.parameters), lambda *_: None
            )
            for each in self.functions
        ] or None

    def accepts(self, tried: Attempt, today: date) -> bool:
        if self.call:
            return any(
                tool == tool_name(name) and marking.arguments_allowed(arguments, allowed)
                for tool, arguments in tried.calls[:1]
                for name, allowed in self.call.items()
            )
        reply = tried.reply
        if not reply.strip() or (self.no_tool and tried.calls):
            return False
        if self.want and not marking.has_pattern(reply, self.want, today):
            return False
        if self.never and marking.has_pattern(reply, self.never, today):
            return False
        if isinstance(self.answer, str):
            return marking.has_words(reply, self.answer)
        # An answer from look-ups tends to go on to name the records that it used.
        return self.answer is None or marking.has_number(reply, self.answer, bool(self.tools))


def _as_json_schema(schema: Any) -> Any:
    if not isinstance(schema, dict):
        return schema
    return {
        key: _JSON_TYPES.get(value, value)
        if key == "type" and isinstance(value, str)
        else _as_json_schema(value)
        for key, value in schema.items()
    }


def read_cases(path: Path) -> list[Case]:
    cases: dict[str, Case] = {}
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    for number, line in enumerate(text.split("\n"), start=1):
        if not line.strip():
            continue
        where = f"{path}, line {number}"
        try:
            case = Case.model_validate_json(line)
        except ValidationError as error:
            raise InputError(f"{where}: {explain_invalid(error)}", "unreadable") from None
        name, files = case.id or f"line {number}", tuple(path.parent / f for f in case.files)
        if name in cases:
            raise InputError(f"{where}: the id {name} is used twice.", "name_taken")
        tools = case.tools and path.parent / case.tools
        if missing := [file for file in (*files, tools) if file and not file.is_file()]:
            raise InputError(f"{where}: there is no file {missing[0]}.", "not_found")
        cases[name] = case.model_copy(update={"id": name, "files": files, "tools": tools})
    if not cases:
        raise InputError(f"{path} holds no questions.", "empty")
    return list(cases.values())
