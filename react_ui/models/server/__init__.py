"""A model on an OpenAI-compatible server. Nothing here imports torch."""

from react_ui.models.server.model import ServerModel, list_models

__all__ = ["ServerModel", "list_models"]
