"""Watch a local language model think, use tools and answer."""

from react_ui.agent.loop import Agent
from react_ui.errors import InputError, ModelError
from react_ui.models.loading import load_model
from react_ui.models.scripted import ScriptedModel
from react_ui.run import Run, Step
from react_ui.tools.tool import ToolContext, ToolError, changes_things

__all__ = [
    "Agent",
    "InputError",
    "ModelError",
    "Run",
    "ScriptedModel",
    "Step",
    "ToolContext",
    "ToolError",
    "changes_things",
    "load_model",
]
