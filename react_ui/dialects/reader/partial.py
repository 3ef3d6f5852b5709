"""What can be shown of a turn that is still being written."""

import re
from dataclasses import dataclass

from react_ui.dialects.reader.calls import ANSWER_NAMES
from react_ui.dialects.reader.labels import (
    KINDS,
    NO_TOOL,
    clean_thought,
    squash,
    without_half_label,
)
from react_ui.dialects.reader.layout import CALLED, Layout, lay_out

_HALF_JSON = re.compile(r"""^[ \t]*+(?:```\w*+\s*+)?(?:\{\s*+"?\w*+"?\s*+)?\Z""", re.M)
_NAME_FIELD = re.compile(r'"(?:action|name)"\s*+:\s*+"([^"]*+)"')
_WRAPPING = re.compile(r"^[ \t]*+```\w*+[ \t\r]*+(?:\n|\Z)|</?tool_call>", re.M)
# Whether this is part of an answer depends on the line after it.
_UNDECIDED = re.compile(r"\n\**+(?:Action|Question|User)\b[^\n]*+\Z")


@dataclass(frozen=True)
class PartialTurn:
    thought: str
    action: str
    answer: str
    over: bool  # the model has gone past the end of its turn, so generation can stop


def preview(text: str) -> PartialTurn:
    text = without_half_label(text)
    layout = lay_out(text)
    if layout.kind == "prose" or layout.tentative:
        written = layout.thought + layout.body if layout.kind == "prose" else text
        return PartialTurn(
            clean_thought(_HALF_JSON.sub("", written), KINDS.values()), "", "", False
        )
    thought = clean_thought(layout.thought, KINDS.values())
    if layout.kind == "answer":
        return PartialTurn(thought, "", _UNDECIDED.sub("", layout.body).rstrip(), layout.over)
    return PartialTurn(thought, _draft(layout), "", layout.over)


def _draft(layout: Layout) -> str:
    """Nothing until it is known to be a real action. An answer in the form of one comes whole."""
    action, given = (_WRAPPING.sub("", each or "").strip() for each in (layout.body, layout.input))
    if action.startswith(("{", "[")):
        name = _NAME_FIELD.search(action)
        return action if name and squash(name[1]) not in ANSWER_NAMES else ""
    begun = squash(called["name"] if (called := CALLED.match(action)) else action)
    if NO_TOOL.match(action) or any(each.startswith(begun) for each in (*ANSWER_NAMES, "none")):
        return ""
    return f"{action}\n{given}" if given.strip("`") else action
