"""What the loop yields. Each event carries the Run as it stands after that event."""

from dataclasses import dataclass, field
from typing import Literal

from react_ui.run import Run


@dataclass(frozen=True)
class _Event:
    run: Run = field(repr=False)


@dataclass(frozen=True)
class Waiting(_Event):
    """Nothing new. It comes often during slow work, so that the consumer can stop."""

    on: Literal["model", "tool", "summary"]
    place: int = 0  # in the queue for a shared model; 0 when not queueing


@dataclass(frozen=True)
class Wrote(_Event):
    """The last step grew by this text, which holds no label or part of one."""

    part: Literal["thought", "action", "answer"]
    text: str


@dataclass(frozen=True)
class Decided(_Event):
    """The last step's action is known. Its tool runs only if the consumer goes on."""


@dataclass(frozen=True)
class Asking(_Event):
    """The last step's action would change something. No more events come until it is resumed."""


@dataclass(frozen=True)
class Observed(_Event):
    """The last step has its observation."""


@dataclass(frozen=True)
class Summarised(_Event):
    """The run has a new summary."""


@dataclass(frozen=True)
class Finished(_Event):
    """The run has its outcome. No more events come."""


Event = Waiting | Wrote | Decided | Asking | Observed | Summarised | Finished
