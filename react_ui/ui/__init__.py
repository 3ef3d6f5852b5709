"""The page. No other package imports Gradio."""

from react_ui.ui.server import Served, serve

__all__ = ["Served", "serve"]
