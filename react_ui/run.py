"""A Run: the immutable record of one question. Prompts, the page and files derive from it."""

import json
import os
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, InstanceOf, JsonValue, ValidationError, computed_field, model_validator
from pydantic_core import from_json, to_json

from react_ui.errors import FailureCode, InputError, explain_invalid
from react_ui.settings import Settings
from react_ui.step import Pending, Returned, State, Step, WithAction, Writing
from react_ui.values import Author, Picture, Source, Unsaved, Value

# A run's parts can be imported along with it.
__all__ = [
    "Attachment",
    "Failure",
    "Picture",
    "Quote",
    "Run",
    "Source",
    "Step",
    "Summary",
    "Unsaved",
]

FORMAT = "react-ui-run"
FORMAT_VERSION = 2  # each version so far only adds to the one before, so all are read alike
MAX_SAVED_BYTES = 50 * 2**20
NO_ANSWER = "I could not find an answer."

_CIRCLES_BEFORE_ANSWERING = 2

Force = Literal["step_limit", "stuck"]  # why the app allowed nothing but an answer
Outcome = Literal["answered", "cut_off", Force, "stopped", "failed"]
Caution = Literal["cut_off", Force, "tools_failed", "denied"]


@dataclass(frozen=True)
class Failure:
    """Why a run could not go on. A saved run holds only the message."""

    message: str
    code: FailureCode | None = field(default=None, compare=False)


class Attachment(Value):
    name: str
    kind: Literal["table", "document"]
    description: str  # what the model is told that it holds
    content: Unsaved = Field(default_factory=Unsaved, exclude=True, repr=False)


class Quote(Value):
    """A number from an earlier turn, kept so that its origin is known when the run stands alone."""

    text: str
    source: Literal["question", "result", "edited_result"]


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
    failure: InstanceOf[Failure] | None = Field(default=None, exclude=True)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def error(self) -> str:
        """Why it failed, as a saved run has it."""
        return self.failure.message if self.failure else ""

    @model_validator(mode="before")
    @classmethod
    def _failure_from_error(cls, given: Any) -> Any:
        if isinstance(given, dict) and isinstance(given.get("error"), str):
            given = dict(given)
            error = given.pop("error")
            given["failure"] = Failure(error) if error else None
        return given

    @model_validator(mode="after")
    def _summaries_follow_steps(self) -> Self:
        if any(summary.replaces >= len(self.steps) for summary in self.summaries):
            raise ValueError("a summary stands for steps that are missing")
        return self

    @property
    def pictures(self) -> tuple[Picture, ...]:
        return tuple(picture for step in self.steps for picture in step.pictures)

    @property
    def last_state(self) -> State | None:
        return self.steps[-1].state if self.steps else None

    @property
    def unanswered_request(self) -> Pending | None:
        """An action that needs permission and has had no reply, even if the run has since ended."""
        last = self.last_state
        return last if isinstance(last, Pending) and last.status == "asking" else None

    @property
    def asking(self) -> Step | None:
        """The step that waits to be allowed or denied, if one does."""
        return self.steps[-1] if self.outcome is None and self.unanswered_request else None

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
        if self.answer and "denied" in statuses:
            found.append("denied")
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

    def without_unfinished_turn(self) -> Self:
        return self.but(steps=self.steps[:-1]) if isinstance(self.last_state, Writing) else self

    def allowed(self) -> Self:
        """The last step's action has been allowed, and is about to run."""
        last = self.last_state
        assert isinstance(last, Pending), "no action is waiting"
        return self.with_last(state=last.but(status="ready", allowed=True))

    def failed(self, code: FailureCode, message: str) -> Self:
        return self.but(outcome="failed", failure=Failure(message, code))

    def stopped(self) -> Self:
        return self if self.outcome else self.but(outcome="stopped")

    def with_action(self, index: int, tool: str, arguments: dict[str, JsonValue]) -> Self:
        """A fork in which `steps[index]` takes another action. `Agent.resume` runs it on."""
        old = self.steps[index]
        new = Step(
            state=Pending(status="ready", tool=tool, arguments=arguments, action_by="visitor"),
            prompt=old.prompt,
            working_prompt=old.working_prompt,
            reasoning=old.reasoning,
            text=old.text,
            thought=old.thought,
        )
        fork = self._until(index)
        return fork.but(steps=(*fork.steps[:-1], new))

    def with_observation(self, index: int, observation: str) -> Self:
        """A fork in which the tool of `steps[index]` gave another result."""
        old = self.steps[index]
        if not isinstance(old.state, WithAction):
            raise InputError(f"Step {index + 1} used no tool, so it has no result to change.")
        edited = Returned(
            **old.state.action,
            status="done",
            observation=observation,
            observation_by="visitor",
            tool_seconds=old.tool_seconds,
            memory=old.memory,
        )
        return self._until(index).with_last(state=edited, scratchpad_tokens=0)

    def _until(self, index: int) -> Self:
        index = range(len(self.steps))[index]
        return self.but(
            steps=self.steps[: index + 1],
            summaries=tuple(each for each in self.summaries if each.replaces < index),
            outcome=None,
            answer="",
            failure=None,
        )

    def to_json(self) -> str:
        saved = {"format": FORMAT, "version": FORMAT_VERSION, **self.model_dump(mode="json")}
        return to_json(saved, indent=1).decode()

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        try:
            saved = from_json(text, allow_inf_nan=False)
        except ValueError as error:
            raise InputError(
                f"This is not a saved run, or it is damaged: {error}.", "unreadable"
            ) from None
        if not isinstance(saved, dict) or saved.pop("format", None) != FORMAT:
            raise InputError("This is not a run saved by ReAct UI.", "unreadable")
        version = saved.pop("version", None)
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise InputError(
                f"This run was saved by a newer ReAct UI (format {version}). Upgrade to open it.",
                "newer_format",
            )
        if version not in range(1, FORMAT_VERSION + 1):
            raise InputError(
                "This saved run is damaged: it has no valid format version.", "unreadable"
            )
        try:
            return cls.model_validate(saved)
        except ValidationError as error:
            raise InputError(
                f"This saved run is damaged: {explain_invalid(error)}.", "unreadable"
            ) from None

    def save(self, path: str | os.PathLike[str]) -> None:
        Path(path).write_text(self.to_json(), encoding="utf-8")

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        if Path(path).stat().st_size > MAX_SAVED_BYTES:
            raise InputError(f"A saved run may be at most {MAX_SAVED_BYTES >> 20} MB.", "too_large")
        saved = Path(path).read_bytes()  # Windows PowerShell's > writes UTF-16
        return cls.from_json(saved.decode(json.detect_encoding(saved), errors="replace"))
