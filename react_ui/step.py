"""A Step: one turn of the model, and the state that it has come to.

    Writing -> Answered
            -> Unusable
            -> Pending -> Returned
                       -> Refused

Each state holds only what exists in it. A saved run, and the properties of a Step, give the same
facts as one flat record.
"""

from copy import deepcopy
from typing import Any, Literal

from pydantic import (
    Field,
    JsonValue,
    SerializerFunctionWrapHandler,
    field_serializer,
    field_validator,
    model_serializer,
    model_validator,
)

from react_ui.values import Author, Picture, Source, Unsaved, Value

Notice = Literal[
    "no_grammar",  # the server could not hold the turn to the format
    "reasoning_cut",  # the reasoning reached its budget, and the app ended it
    "calls_left_out",  # the turn made several calls, and only the first was taken up
]
Status = Literal[
    "writing",
    "ready",  # the action is known and its tool has not replied
    "asking",  # the action would change something, and waits to be allowed
    "denied",  # it was not allowed, so nothing ran
    "done",
    "tool_error",
    "malformed",  # nothing ran, and the observation says what to fix
    "repeated",  # the same call as before, so it did not run again
    "doubted",
    "answered",
]


class WithAction(Value):
    """What is common to the states of a step that has called for a tool."""

    tool: str
    arguments: dict[str, JsonValue] = Field(default_factory=dict)
    action_by: Author = "model"
    allowed: bool = False  # the user was asked, and allowed it; a record, never a permission

    @property
    def action(self) -> dict[str, Any]:
        """These fields alone, to carry into the next state."""
        return {name: getattr(self, name) for name in WithAction.model_fields}


class WithObservation(Value):
    """What is common to the states of a step that has something for the model to read."""

    observation: str
    observation_by: Author = "app"
    clipped: bool = False  # the model was shown only the start and end of the observation


class WithFindings(Value):
    """What a tool's reply holds besides text. A saved answer may have these too."""

    sources: tuple[Source, ...] = ()
    pictures: tuple[Picture, ...] = ()


class Writing(Value):
    """The model has not finished its turn."""

    status: Literal["writing"] = "writing"
    draft: str = ""  # the action as written so far
    answer: str | None = None  # the answer as written so far


class Pending(WithAction):
    """The action is known, and nothing has come of it yet."""

    status: Literal["ready", "asking"]


class Returned(WithAction, WithObservation, WithFindings):
    """The tool replied, or a visitor wrote its reply."""

    status: Literal["done", "tool_error"]
    observation_by: Author = "tool"
    tool_seconds: float = 0.0
    memory: Unsaved = Field(default_factory=Unsaved, exclude=True, repr=False)


class Refused(WithAction, WithObservation):
    """The app did not run the action. It is "malformed" if its tool is not on offer."""

    status: Literal["denied", "repeated", "malformed"]


class Unusable(WithObservation):
    """The turn held neither an action that could be taken nor an answer."""

    status: Literal["malformed"] = "malformed"


class Doubted(WithObservation):
    """Only in format 1: the app sent this answer back for a second look."""

    status: Literal["doubted"] = "doubted"
    answer: str


class Answered(WithFindings):
    status: Literal["answered"] = "answered"
    answer: str


State = Writing | Pending | Returned | Refused | Unusable | Doubted | Answered

# The states' fields as a flat record has them, each with its value in a state that lacks it.
_ABSENT: dict[str, object] = {
    "draft": "",
    "tool": None,
    "arguments": {},
    "observation": None,
    "answer": None,
    "action_by": "model",
    "observation_by": "tool",
    "allowed": False,
    "clipped": False,
    "sources": [],
    "pictures": [],
    "tool_seconds": 0.0,
}
_SAVED_ORDER = (
    *("status", "prompt", "working_prompt", "reasoning", "text", "thought", "draft", "tool"),
    *("arguments", "observation", "answer", "action_by", "observation_by", "allowed"),
    *("must_answer", "cut_off", "clipped", "notices", "sources", "pictures", "odds", "tokens"),
    *("scratchpad_tokens", "model_seconds", "tool_seconds"),
)


class Step(Value):
    """Made from a `state`, or from the flat record: `Step(tool=..., observation=...)`."""

    state: State = Writing()
    prompt: str = Field(default="", repr=False)  # exactly what the model was given
    # Only in format 1: the second prompt of a thought that went on with no tools in view.
    working_prompt: str = Field(default="", repr=False, exclude_if=lambda prompt: not prompt)
    reasoning: str = ""  # what a model that reasons wrote first; later prompts leave it out
    text: str = ""  # exactly what the model wrote after that
    thought: str = ""  # the reasoning, then the remark
    must_answer: bool = False  # the app allowed no action on this turn
    cut_off: bool = False  # the turn reached its token limit, or its thought went in circles
    notices: tuple[Notice, ...] = ()
    odds: dict[str | None, float] = Field(default_factory=dict)  # by tool; None is answering now
    tokens: int = 0  # written by the model
    scratchpad_tokens: int = 0  # the scratchpad's size once this step was in it
    model_seconds: float = 0.0

    @property
    def remark(self) -> str:
        """What the model said before its action or answer, without its reasoning."""
        return self.thought.removeprefix(self.reasoning).strip()

    @property
    def status(self) -> Status:
        return self.state.status

    @property
    def draft(self) -> str:
        return self.state.draft if isinstance(self.state, Writing) else ""

    @property
    def answer(self) -> str | None:
        return self.state.answer if isinstance(self.state, Writing | Doubted | Answered) else None

    @property
    def tool(self) -> str | None:
        return self.state.tool if isinstance(self.state, WithAction) else None

    @property
    def arguments(self) -> dict[str, JsonValue]:
        return self.state.arguments if isinstance(self.state, WithAction) else {}

    @property
    def action_by(self) -> Author:
        return self.state.action_by if isinstance(self.state, WithAction) else "model"

    @property
    def allowed(self) -> bool:
        return self.state.allowed if isinstance(self.state, WithAction) else False

    @property
    def observation(self) -> str | None:
        return self.state.observation if isinstance(self.state, WithObservation) else None

    @property
    def observation_by(self) -> Author:
        return self.state.observation_by if isinstance(self.state, WithObservation) else "tool"

    @property
    def clipped(self) -> bool:
        return self.state.clipped if isinstance(self.state, WithObservation) else False

    @property
    def sources(self) -> tuple[Source, ...]:
        return self.state.sources if isinstance(self.state, WithFindings) else ()

    @property
    def pictures(self) -> tuple[Picture, ...]:
        return self.state.pictures if isinstance(self.state, WithFindings) else ()

    @property
    def tool_seconds(self) -> float:
        return self.state.tool_seconds if isinstance(self.state, Returned) else 0.0

    @property
    def memory(self) -> Unsaved:
        return self.state.memory if isinstance(self.state, Returned) else Unsaved()

    @model_validator(mode="before")
    @classmethod
    def _from_flat_record(cls, given: Any) -> Any:
        if not isinstance(given, dict) or "state" in given:
            return given
        own = {name: value for name, value in given.items() if name in cls.model_fields}
        facts = {
            name: value
            for name, value in given.items()
            if name not in own and not _is_absent(name, value)
        }
        if "observation" not in facts:  # format 1 could name an author where there was none
            facts.pop("observation_by", None)
        if "tool" in facts:
            facts.setdefault("status", "done" if "observation" in facts else "ready")
        return own | {"state": _kind_of(facts).model_validate(facts)}

    @model_serializer(mode="wrap")
    def _as_flat_record(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        own: dict[str, Any] = dump(self)
        flat: dict[str, Any] = deepcopy(_ABSENT) | own.pop("state") | own if "state" in own else own
        return {name: flat.pop(name) for name in _SAVED_ORDER if name in flat} | flat

    @field_validator("odds")
    @classmethod
    def _read_odds(cls, odds: dict[str | None, float]) -> dict[str | None, float]:
        """A key in JSON cannot be null, so a saved run has "" for it."""
        return {tool or None: share for tool, share in odds.items()}

    @field_serializer("odds")
    def _write_odds(self, odds: dict[str | None, float]) -> dict[str, float]:
        return {tool or "": share for tool, share in odds.items()}


def _is_absent(name: str, value: object) -> bool:
    return name in _ABSENT and (list(value) if isinstance(value, tuple) else value) == _ABSENT[name]


def _kind_of(facts: dict[str, Any]) -> type[State]:
    match facts.get("status"):
        case "ready" | "asking":
            return Pending
        case "done" | "tool_error":
            return Returned
        case "malformed" if "tool" not in facts:
            return Unusable
        case "denied" | "repeated" | "malformed":
            return Refused
        case "doubted":
            return Doubted
        case "answered":
            return Answered
    return Writing
