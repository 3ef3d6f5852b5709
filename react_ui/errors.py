"""The failures whose messages are fit to show to a person."""

from typing import Literal

from pydantic import ValidationError

FailureCode = Literal[
    "model_error",  # the model, or its server, failed in a way that has no code of its own
    "model_absent",  # its server is down or lacks it
    "not_loaded",
    "too_long",  # the prompt leaves no room for a reply
    "empty_reply",
    "only_reasoning",  # it reasoned, then stopped with no reply
    "reasoning_too_long",  # it used all of its tokens on reasoning
    "lost_touch",  # a tab's copy of the run is all that is left
    "app_error",
]
InputCode = Literal[
    "invalid",  # a value that breaks a rule, and has no code of its own
    "empty",
    "too_large",
    "not_found",
    "name_taken",
    "unreadable",  # a file is damaged, locked, or of another kind
    "ambiguous",  # a file could be read in two ways
    "newer_format",
    "unavailable",  # a service, a port or the disk refused
    "busy",
]


class InputError(ValueError):
    """Something a person gave cannot be used. The message is fit to show them."""

    def __init__(self, message: str, code: InputCode = "invalid") -> None:
        super().__init__(message)
        self.code: InputCode = code


class ModelError(RuntimeError):
    """The model cannot load or go on. The message says what to do, and is fit to show."""

    code: FailureCode = "model_error"

    def __init__(self, message: str, code: FailureCode | None = None) -> None:
        super().__init__(message)
        self.code = code or self.code


def explain_invalid(error: ValidationError) -> str:
    """The first few faults, each as "where: what", without pydantic's links."""
    faults = [(".".join(map(str, fault["loc"])), fault["msg"]) for fault in error.errors()[:3]]
    return "; ".join(f"{where}: {what}" if where else what for where, what in faults)
