"""What suits each family of models. The values are in profiles.toml."""

import re
import tomllib
from functools import cache
from importlib.resources import files

from pydantic import BaseModel, ConfigDict, JsonValue

DEFAULT_MODEL = "HuggingFaceTB/SmolLM3-3B"
SMALLER_MODELS = ("HuggingFaceTB/SmolLM2-1.7B-Instruct", "HuggingFaceTB/SmolLM2-360M-Instruct")


class Profile(BaseModel):
    """The defaults are plain ReAct, which is what an unknown model gets."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    matches: str = ""  # a pattern, searched for in the model's name in any case
    settings: dict[str, JsonValue] = {}  # defaults for a run, such as the dialect and sampling
    examples: tuple[str, ...] = ()  # by their names in prompt/examples.toml
    reminders: bool = False  # of the question and the tools, after each observation
    reply_tokens: int = 1536
    observation_tokens: int = 700
    template_switch: str = ""  # added to the system message, for the chat template to read
    checked_in_int8: tuple[str, ...] = ()  # hub names; rounding to 8 bits ruins some models
    billions_of_weights: dict[str, float] = {}  # by hub name


def profile_for(model: str) -> Profile:
    matching = (each for each in _profiles() if re.search(each.matches, model, re.IGNORECASE))
    return next(matching, Profile())


@cache
def _profiles() -> list[Profile]:
    text = files("react_ui").joinpath("profiles.toml").read_text(encoding="utf-8")
    return [Profile(**entry) for entry in tomllib.loads(text)["profile"]]
