"""What can be shown of a turn that is still being written."""

import re
from dataclasses import dataclass

from react_ui.dialects.reader.calls import ANSWER_NAMES, squash
from react_ui.dialects.reader.extents import CALLED, Extent
from react_ui.dialects.reader.labels import SPELLINGS, clean_thought, label_at, without_half_label
from react_ui.dialects.reader.layout import NO_TOOL, lay_out

_SHOWN_WITHOUT_LABEL = tuple(SPELLINGS.keys() - {"argument"})
_HALF_BLOB = re.compile(
    r"""^[ \t]*+(?:```\w*+\s*+)?(?:\[\s*+)?(?:\{\s*+["']?\w*+["']?\s*+)?\Z""", re.M
)
_NAME_FIELD = re.compile(r"""\b(?:action|name|tool)["']?\s*+:\s*+["']([^"']*+)["']""")
_OPENING_FENCE = re.compile(r"\A\s*+```\w*+\s*+(?=\W*+thought)", re.I)
_FENCE_LINE = re.compile(r"^[ \t]*+```\w*+[ \t\r]*+(?:\n|\Z)", re.M)


@dataclass(frozen=True)
class PartialTurn:
    thought: str
    action: str
    answer: str
    over: bool  # the model has gone past the end of its turn, so generation can stop


def preview(text: str) -> PartialTurn:
    text = without_half_label(text)
    layout = lay_out(text)
    extent = layout.extent
    if layout.kind == "prose" or layout.tentative:
        written = _OPENING_FENCE.sub("", _HALF_BLOB.sub("", text, count=1), count=1)
        return PartialTurn(clean_thought(written, _SHOWN_WITHOUT_LABEL), "", "", False)
    thought = clean_thought(layout.thought, _SHOWN_WITHOUT_LABEL)
    if layout.kind == "answer":
        before, _, last = extent.body.rpartition("\n")
        label = label_at(last, 0) if before and extent.end == len(text) else None
        # Whether this line is part of the answer depends on what comes after its label.
        undecided = label and label.kind in ("action", "question")
        return PartialTurn(thought, "", before.rstrip() if undecided else extent.body, extent.over)
    return PartialTurn(thought, _draft(extent), "", extent.over)


def _draft(extent: Extent) -> str:
    """Nothing until it is known to be a real action. An answer in the form of one comes whole."""
    action = extent.body.strip()
    if re.match(r"(?:```\w*+|<tool_call>)?[\s\[]*+(?:\{|\Z)", action):
        name = _NAME_FIELD.search(action)
        if not name or squash(name[1]) in ANSWER_NAMES:
            return ""
        return _FENCE_LINE.sub("", re.sub(r"</?tool_call>", "", action)).strip()
    called = CALLED.match(action)
    begun = squash(called["name"] if called else action.partition(":")[0])
    if NO_TOOL.match(action) or any(each.startswith(begun) for each in (*ANSWER_NAMES, "none")):
        return ""
    written = _FENCE_LINE.sub("", (extent.input or "").lstrip()).strip()
    return f"{action}\n{written}" if written.strip("`") else action
