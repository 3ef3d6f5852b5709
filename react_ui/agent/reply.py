"""Gathers what a model writes in one turn, and keeps its reasoning apart from the rest."""

from react_ui.models.protocol import THINK_CLOSE, THINK_OPEN, Chunk, ToolCall
from react_ui.step import Notice


class Reply:
    def __init__(self) -> None:
        self.text = ""
        self.calls: tuple[ToolCall, ...] = ()
        self.notices: tuple[Notice, ...] = ()
        self.tokens = 0
        self.cut_off = False
        self._reasoning = ""
        self._in_think_block = False

    @property
    def reasoning(self) -> str:
        written = self._reasoning
        if self._in_think_block:  # its closing tag may be arriving in pieces
            before, opened, tag = written.rpartition("<")
            written = before if opened and THINK_CLOSE.startswith(f"<{tag}") else written
        return written.strip()

    def add(self, chunk: Chunk) -> None:
        """Reasoning comes apart from the text, or in a think block at the start of it."""
        self.calls += chunk.calls
        self.notices += chunk.notices
        self.tokens += chunk.tokens
        self.cut_off = chunk.cut_off
        self._reasoning += chunk.reasoning
        self.text += chunk.text if self.text or self._in_think_block else chunk.text.lstrip()
        if not self._in_think_block and self.text.startswith(THINK_OPEN):
            self._in_think_block, self.text = True, self.text.removeprefix(THINK_OPEN)
        if self._in_think_block:
            self._reasoning, closed, after = (self._reasoning + self.text).partition(THINK_CLOSE)
            self._in_think_block, self.text = not closed, after.lstrip()

    def thought(self, remark: str) -> str:
        """The reasoning, and then what the model said of its next step."""
        return "\n\n".join(filter(None, [self.reasoning, remark]))
