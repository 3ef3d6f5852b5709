"""The small immutable values that steps and runs are made of."""

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

Author = Literal["model", "tool", "app", "visitor"]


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
        """A copy with some fields changed. A wrong name or type raises ValidationError."""
        return self.model_validate(self.__dict__ | changes)


class Source(Value):
    """Where a tool found something: a web page, or a place in a file (no URL)."""

    title: str
    url: str | None = Field(default=None, pattern=r"^(?i)https?://")


class Picture(Value):
    media_type: Literal["image/png", "image/jpeg", "image/webp", "image/svg+xml"]
    base64: str = Field(pattern=r"^[A-Za-z0-9+/=]*$", repr=False)
    caption: str
