"""Watch a local language model think, use tools and answer."""

from react_ui.agent import Agent
from react_ui.models.loading import load_model
from react_ui.models.protocol import ModelError
from react_ui.models.scripted import ScriptedModel
from react_ui.run import Run, Step
from react_ui.settings import InputError

__all__ = ["Agent", "InputError", "ModelError", "Run", "ScriptedModel", "Step", "load_model"]
