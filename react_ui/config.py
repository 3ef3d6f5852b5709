"""What the operator chooses at start. Each field is a flag and a REACT_UI_ variable."""

import os
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, SecretStr, ValidationError

from react_ui.errors import InputError, explain_invalid

Precision = Literal["auto", "int8", "fp16", "float32"]
Device = Literal["auto", "cpu", "cuda", "mps"]


class Config(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    model: str | None = Field(default=None, description="A hub name or a folder.")
    other_model: tuple[str, ...] = Field(
        default=(), description="Another model that a visitor may pick; * is all of a server's."
    )
    precision: Precision = Field(default="auto", description="How the weights are held.")
    device: Device = Field(default="auto", description="Where the model runs.")
    base_url: str | None = Field(
        default=None, description="An OpenAI-compatible server to use in place of a local model."
    )
    api_key: SecretStr | None = Field(default=None, description="The server's key.")
    context_tokens: int | None = Field(
        default=None, ge=1024, description="The most tokens that a prompt and reply may take."
    )
    tools: tuple[str, ...] = Field(default=(), description="A Python file of typed functions.")
    mcp: tuple[str, ...] = Field(default=(), description="An MCP server's command or URL.")
    shop: bool = Field(
        default=True, description="Offer the practice shop, unless you give tools of your own."
    )
    web: bool = Field(default=False, description="Turn the web tools on from the start.")
    contact: str | None = Field(
        default=None, description="Your email address or URL, which Wikipedia asks of callers."
    )
    image_model: str | None = Field(
        default=None, description="A text-to-image model on the hub, or an endpoint's URL."
    )
    host: str | None = Field(default=None, description="The address to listen on.")
    port: int | None = Field(default=None, ge=1, le=65_535, description="The port to listen on.")
    auth: tuple[SecretStr, ...] = Field(default=(), description="A login, as NAME:PASSWORD.")

    @classmethod
    def from_environment(cls, **flags: Any) -> Self:
        """Flags win over variables. A variable gives a list as one item a line."""
        values: dict[str, Any] = {}
        for name, field in cls.model_fields.items():
            if text := os.environ.get(f"REACT_UI_{name.upper()}"):
                values[name] = text.splitlines() if field.default == () else text
        try:
            return cls(**values | flags)
        except ValidationError as error:
            raise InputError(explain_invalid(error)) from None
