"""The page. No other package imports Gradio."""

from react_ui.ui.app import blocks
from react_ui.ui.server import Served, serve

__all__ = ["Served", "blocks", "serve"]
