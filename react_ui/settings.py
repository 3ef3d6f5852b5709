"""Each setting of a run, with its range, default and wording, for the page, CLI and API."""

from datetime import date, datetime
from functools import cache
from typing import Any, Literal
from zoneinfo import ZoneInfo, available_timezones

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from react_ui.errors import InputError, explain_invalid

DialectName = Literal["action_input", "json", "call", "native"]

MAX_QUESTION_CHARACTERS = 8_000


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    temperature: float = Field(
        default=0.0,
        ge=0,
        le=2,
        title="Temperature",
        description="0 always picks the likeliest word; higher takes more chances.",
    )
    max_iterations: int = Field(
        default=10,
        ge=1,
        le=50,
        title="Max iterations",
        description="How many steps it may take before it must answer.",
    )
    scratchpad_tokens: int = Field(
        default=1024,
        ge=1,
        le=32_768,
        title="Scratchpad token limit",
        description="Past this much working, older steps are summarised.",
    )
    top_p: float = Field(
        default=1.0,
        gt=0,
        le=1,
        title="Top-p",
        description="Pick only among the likeliest words that together make up this share.",
    )
    repetition_penalty: float = Field(
        default=1.0,
        ge=1,
        le=2,
        title="Repetition penalty",
        description="Above 1, words already used become less likely.",
    )
    seed: int | None = Field(
        default=None,
        ge=0,
        le=2**32 - 1,
        title="Seed",
        description="The same seed repeats the same random choices.",
    )
    instructions: str = Field(
        default="",
        max_length=2_000,
        title="Extra instructions",
        description="Added to the system prompt.",
    )
    dialect: DialectName = Field(
        default="action_input",
        title="Dialect",
        description="The format in which the model writes its actions.",
    )
    reasoning_tokens: int = Field(
        default=0,
        ge=0,
        le=8_192,
        title="Reasoning limit",
        description="Tokens that a reasoning model may think for at each step. 0 turns that off.",
    )
    constrain: bool = Field(
        default=True,
        title="Keep to the format",
        description="Stops the model from writing an unknown tool or a broken action.",
    )
    time_zone: str | None = Field(
        default=None,
        title="Time zone",
        description="Such as Europe/Oslo, for today's date. By default, this machine's.",
    )
    tools: tuple[str, ...] | None = Field(
        default=None,
        title="Tools",
        description="The tools on offer, by name. With none, the model answers on its own.",
    )

    def today(self) -> date:
        """The zone is checked only here, so that a run saved on another machine still opens."""
        if self.time_zone is not None and self.time_zone not in time_zones():
            raise InputError("There is no such time zone. A name looks like Europe/Oslo.")
        return datetime.now(ZoneInfo(self.time_zone) if self.time_zone else None).date()


time_zones = cache(available_timezones)


def make_settings(**values: Any) -> Settings:
    try:
        return Settings(**values)
    except ValidationError as error:
        raise InputError(explain_invalid(error)) from None


def check_question(question: object) -> str:
    if not isinstance(question, str) or not question.strip():
        raise InputError("Type a question first.", "empty")
    if len(question) > MAX_QUESTION_CHARACTERS:
        most = f"{MAX_QUESTION_CHARACTERS:,} characters"
        raise InputError(
            f"A question may be at most {most}. Attach long text as a file.", "too_large"
        )
    return whole_characters(question.strip())


def whole_characters(text: str) -> str:
    """Half a surrogate pair can be neither tokenised nor saved."""
    return text.encode(errors="replace").decode()
