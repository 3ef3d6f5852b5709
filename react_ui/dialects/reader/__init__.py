"""One tolerant reader for what a model writes, whichever dialect was asked for."""

from react_ui.dialects.reader.finished import Action, Answer, Retry, read
from react_ui.dialects.reader.partial import PartialTurn, preview

__all__ = ["Action", "Answer", "PartialTurn", "Retry", "preview", "read"]
