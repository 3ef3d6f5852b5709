"""What the agent needs of a model. A model knows nothing of ReAct."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NotRequired, Protocol, TypedDict

from react_ui.errors import ModelError
from react_ui.step import Notice

THINK_OPEN, THINK_CLOSE = "<think>", "</think>"


class ModelAbsent(ModelError):
    """The model's server is down or lacks it, so it is worth trying again later."""

    code = "model_absent"


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: str  # JSON, if the model wrote it well


class Message(TypedDict):
    role: Literal["system", "user", "assistant", "tool"]
    content: str
    call: NotRequired[ToolCall]  # by the assistant; the next message is the tool's
    # The rest are on the first message, so that the messages alone settle the prompt.
    tools: NotRequired[Sequence[dict[str, Any]]]  # each a name, a description and parameters
    reasons: NotRequired[bool]  # a model that can reason before it replies is to do so


@dataclass(frozen=True)
class Request:
    """One turn to write. Plain data, so that it can cross to a GPU worker."""

    messages: Sequence[Message]
    max_tokens: int  # 0 only reads the messages, to warm a cache
    lasting: bool = False  # messages that are only read are no visitor's, so may be kept on disk
    reasoning_tokens: int = 0  # on top of max_tokens, where the messages ask for reasoning
    temperature: float = 0.0
    top_p: float = 1.0
    repetition_penalty: float = 1.0
    seed: int | None = None
    grammar: str | None = None  # GBNF, for what follows any reasoning
    lead_on: str = ""  # written if the model would stop before the grammar is complete
    choices: tuple[str, ...] = ()  # rival texts, whose odds are wanted where one gets written


@dataclass(frozen=True)
class Chunk:
    """Progress on a Request. An empty one lets the consumer stop during slow work."""

    text: str = ""
    tokens: int = 0  # written since the last chunk
    place: int = 0  # in the queue for a shared model; 0 when not queueing
    odds: tuple[float, ...] = ()  # one for each of the request's choices
    cut_off: bool = False  # the turn reached max_tokens
    reasoning: str = ""  # what the model thinks before it replies
    calls: tuple[ToolCall, ...] = ()  # whole ones, that a server took out of the text
    notices: tuple[Notice, ...] = ()


class Model(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def device(self) -> str:
        """Where it runs, for people: "CPU", "GPU", "server"."""

    @property
    def context_tokens(self) -> int: ...

    @property
    def replies_at_once(self) -> int:
        """How many it is worth asking for together."""

    def count_tokens(self, text: str) -> int: ...

    def render(self, messages: Sequence[Message]) -> str:
        """The prompt as the model sees it."""

    def generate(self, request: Request) -> Generator[Chunk, None, None]:
        """Yields several times a second. Closing it ends the work, and does not block."""
