import re
from typing import Any


class StringIO:
    """Enough for the csv module: read it through once, or write to it and take its value."""

    def __init__(self, text: str = "", newline: str | None = None) -> None:
        self._parts = [text]
        self._lines = iter(re.findall(r"[^\n]*\n|[^\n]+", text))

    def __iter__(self) -> Any:
        return self._lines

    def read(self) -> str:
        return "".join(self._lines)

    def write(self, text: str) -> int:
        if self._parts[0]:
            raise NotImplementedError("A StringIO that began with text cannot be written to")
        self._parts.append(text)
        return len(text)

    def getvalue(self) -> str:
        return "".join(self._parts)
