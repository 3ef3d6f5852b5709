"""A Run: the immutable record of one question. Prompts, the page and files derive from it."""

import json
import os
from datetime import date
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError, model_validator
from pydantic_core import from_json, to_json

from react_ui.errors import InputError, explain_invalid
from react_ui.settings import Settings

FORMAT = "react-ui-run"
FORMAT_VERSION = 2  # each version so far only adds to the one before, so all are read alike
MAX_SAVED_BYTES = 50 * 2**20
NO_ANSWER = "I could not find an answer."

_CIRCLES_BEFORE_ANSWERING = 2

Force = Literal["step_limit", "stuck"]  # why the app allowed nothing but an answer
Outcome = Literal["answered", "cut_off", Force, "stopped", "failed"]
Caution = Literal["cut_off", Force, "tools_failed"]
Author = Literal["model", "tool", "app", "visitor"]
Notice = Literal[
    "no_grammar",  # the server could not hold the turn to the format
    "reasoning_cut",  # the reasoning reached its budget, and the app ended it
    "calls_left_out",  # the turn made several calls, and only the first was taken up
]
Status = Literal[
    "writing",  # the model has not finished its turn
    "ready",  # the action is known and its tool has not replied
    "asking",  # the action would change something, and waits to be allowed
    "denied",  # it was not allowed, so nothing ran
    "done",
    "tool_error",
    "malformed",  # nothing ran, and the observation says what to fix
    "repeated",  # the same call as before, so it did not run again
    "doubted",  # only in format 1: the app sent its answer back for a second look
    "answered",
]


class Unsaved:
    """Holds what stays in this process. It is never written, and no file can supply one."""

    def __init__(self, value: Any = None) -> None:
        self.value = value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Unsaved)

    def __deepcopy__(self, memo: object) -> Self:
        return self


class Value(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", arbitrary_types_allowed=True)

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


class Source(Value):
    """Where a tool found something: a web page, or a place in a file (no URL)."""

    title: str
    url: str | None = Field(default=None, pattern=r"^(?i)https?://")


class Picture(Value):
    media_type: Literal["image/png", "image/jpeg", "image/webp", "image/svg+xml"]
    base64: str = Field(pattern=r"^[A-Za-z0-9+/=]*$", repr=False)
    caption: str


class Attachment(Value):
    name: str
    kind: Literal["table", "document"]
    description: str  # what the model is told that it holds
    content: Unsaved = Field(default_factory=Unsaved, exclude=True, repr=False)


class Quote(Value):
    """A number from an earlier turn, kept so that its origin is known when the run stands alone."""

    text: str
    source: Literal["question", "result", "edited_result"]


class Step(Value):
    """One turn of the model and what came of it. The turn that answers has no tool."""

    status: Status = "writing"
    prompt: str = Field(default="", repr=False)  # exactly what the model was given
    # Only in format 1: the second prompt of a thought that went on with no tools in view.
    working_prompt: str = Field(default="", repr=False, exclude_if=lambda prompt: not prompt)
    reasoning: str = ""  # what a model that reasons wrote first; later prompts leave it out
    text: str = ""  # exactly what the model wrote after that
    thought: str = ""  # the reasoning, then the remark
    draft: str = ""  # the action as written so far, while the status is "writing"
    tool: str | None = None
    arguments: dict[str, JsonValue] = Field(default_factory=dict)
    observation: str | None = None
    answer: str | None = None
    action_by: Author = "model"
    observation_by: Author = "tool"
    allowed: bool = False  # the user was asked, and allowed it; a record, never a permission
    must_answer: bool = False  # the app allowed no action on this turn
    cut_off: bool = False  # the turn reached its token limit, or its thought went in circles
    clipped: bool = False  # the model was shown only the start and end of the observation
    notices: tuple[Notice, ...] = ()
    sources: tuple[Source, ...] = ()
    pictures: tuple[Picture, ...] = ()
    odds: dict[str, float] = Field(default_factory=dict)  # by tool name; "" is answering now
    tokens: int = 0  # written by the model
    scratchpad_tokens: int = 0  # the scratchpad's size once this step was in it
    model_seconds: float = 0.0
    tool_seconds: float = 0.0
    memory: Unsaved = Field(default_factory=Unsaved, exclude=True, repr=False)

    @property
    def remark(self) -> str:
        """What the model said before its action or answer, without its reasoning."""
        return self.thought.removeprefix(self.reasoning).strip()


class Summary(Value):
    """Stands, in later prompts, for all that comes before the action of `steps[replaces]`."""

    replaces: int = Field(ge=0)
    text: str  # the summariser's own words
    kept: str = ""  # short results that the app added, so that none is lost or altered
    by: Author = "model"
    tokens_before: int
    tokens_after: int
    seconds: float = 0.0


class Run(Value):
    question: str
    settings: Settings = Settings()
    model: str = ""
    today: date | None = None  # as the model was told
    tools: tuple[str, ...] = ()  # the tools that were on offer
    scratchpad_limit: int | None = None  # the setting, or less if the model had less room
    files: tuple[Attachment, ...] = ()  # attached with this question
    quotes: tuple[Quote, ...] = ()  # the numbers that it took from earlier turns
    steps: tuple[Step, ...] = ()
    summaries: tuple[Summary, ...] = ()
    outcome: Outcome | None = None  # None while the run is under way or paused
    answer: str = ""
    error: str = ""  # why it failed

    @model_validator(mode="after")
    def _summaries_follow_steps(self) -> Self:
        if any(summary.replaces >= len(self.steps) for summary in self.summaries):
            raise ValueError("a summary stands for steps that are missing")
        return self

    @property
    def pictures(self) -> tuple[Picture, ...]:
        return tuple(picture for step in self.steps for picture in step.pictures)

    @property
    def asking(self) -> Step | None:
        """The step that waits to be allowed or denied, if one does."""
        waits = self.outcome is None and self.steps and self.steps[-1].status == "asking"
        return self.steps[-1] if waits else None

    @property
    def cautions(self) -> tuple[Caution, ...]:
        """Reasons not to take the answer at face value."""
        found: list[Caution] = []
        if self.outcome in ("step_limit", "stuck"):
            found.append(self.outcome)
        if self.answer and self.steps and self.steps[-1].cut_off and self.steps[-1].answer:
            found.append("cut_off")
        statuses = {step.status for step in self.steps if not step.cut_off}
        if self.answer and statuses & {"tool_error", "malformed"} and "done" not in statuses:
            found.append("tools_failed")
        return tuple(found)

    def reason_to_end(self) -> Force | None:
        """Why the next turn may only answer, if that is so."""
        slips = [step.observation for step in self.steps if step.status == "malformed"]
        circles = [
            step.status == "repeated" or step.cut_off or slips.count(step.observation) > 1
            for step in self.steps[-_CIRCLES_BEFORE_ANSWERING:]
        ]
        if sum(circles) == _CIRCLES_BEFORE_ANSWERING:
            return "stuck"
        used = sum(step.status != "repeated" for step in self.steps)
        return "step_limit" if used >= self.settings.max_iterations else None

    def with_last(self, **changes: Any) -> Self:
        return self.but(steps=(*self.steps[:-1], self.steps[-1].but(**changes)))

    def stopped(self) -> Self:
        return self if self.outcome else self.but(outcome="stopped")

    def with_action(self, index: int, tool: str, arguments: dict[str, JsonValue]) -> Self:
        """A fork in which `steps[index]` takes another action. `Agent.resume` runs it on."""
        written = {"prompt", "working_prompt", "reasoning", "text", "thought"}
        return self._until(index).with_last(
            **dict(Step(**self.steps[index].model_dump(include=written)))
            | {"status": "ready", "tool": tool, "arguments": arguments, "action_by": "visitor"}
        )

    def with_observation(self, index: int, observation: str) -> Self:
        """A fork in which the tool of `steps[index]` gave another result."""
        if self.steps[index].tool is None:
            raise InputError(f"Step {index + 1} used no tool, so it has no result to change.")
        return self._until(index).with_last(
            status="done",
            observation=observation,
            observation_by="visitor",
            clipped=False,
            sources=(),
            pictures=(),
            scratchpad_tokens=0,
        )

    def _until(self, index: int) -> Self:
        index = range(len(self.steps))[index]
        return self.but(
            steps=self.steps[: index + 1],
            summaries=tuple(each for each in self.summaries if each.replaces < index),
            outcome=None,
            answer="",
            error="",
        )

    def to_json(self) -> str:
        saved = {"format": FORMAT, "version": FORMAT_VERSION, **self.model_dump(mode="json")}
        return to_json(saved, indent=1).decode()

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        try:
            saved = from_json(text, allow_inf_nan=False)
        except ValueError as error:
            raise InputError(f"This is not a saved run, or it is damaged: {error}.") from None
        if not isinstance(saved, dict) or saved.pop("format", None) != FORMAT:
            raise InputError("This is not a run saved by ReAct UI.")
        version = saved.pop("version", None)
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise InputError(
                f"This run was saved by a newer ReAct UI (format {version}). Upgrade to open it."
            )
        if version not in range(1, FORMAT_VERSION + 1):
            raise InputError("This saved run is damaged: it has no valid format version.")
        try:
            return cls.model_validate(saved)
        except ValidationError as error:
            raise InputError(f"This saved run is damaged: {explain_invalid(error)}.") from None

    def save(self, path: str | os.PathLike[str]) -> None:
        Path(path).write_text(self.to_json(), encoding="utf-8")

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        if Path(path).stat().st_size > MAX_SAVED_BYTES:
            raise InputError(f"A saved run may be at most {MAX_SAVED_BYTES >> 20} MB.")
        saved = Path(path).read_bytes()  # Windows PowerShell's > writes UTF-16
        return cls.from_json(saved.decode(json.detect_encoding(saved), errors="replace"))
