"""The failures whose messages are fit to show to a person."""

from pydantic import ValidationError


class InputError(ValueError):
    """Something a person gave cannot be used. The message is fit to show them."""


class ModelError(RuntimeError):
    """The model cannot load or go on. The message says what to do, and is fit to show."""


def explain_invalid(error: ValidationError) -> str:
    """The first few faults, each as "where: what", without pydantic's links."""
    faults = [(".".join(map(str, fault["loc"])), fault["msg"]) for fault in error.errors()[:3]]
    return "; ".join(f"{where}: {what}" if where else what for where, what in faults)
