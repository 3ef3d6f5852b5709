"""What can be shown of a turn that is still being written."""

import re
from dataclasses import dataclass

from react_ui.dialects.reader.calls import ANSWER_NAMES, squash
from react_ui.dialects.reader.extents import CALLED, Extent
from react_ui.dialects.reader.finished import ANSWER_KEY
from react_ui.dialects.reader.labels import SPELLINGS, clean_thought, label_at, without_half_label
from react_ui.dialects.reader.layout import NO_TOOL, lay_out
from react_ui.dialects.reader.literals import STRING, closing, decode

_SHOWN_WITHOUT_LABEL = tuple(SPELLINGS.keys() - {"argument"})
_HALF_BLOB = re.compile(
    r"""^[ \t]*+(?:```\w*+\s*+)?(?:\[\s*+)?(?:\{\s*+["']?\w*+["']?\s*+)?\Z""", re.M
)
_HALF_ESCAPE = re.compile(r"(\\\\)|(?:\\u[dD][89abAB]\w\w)?(?:\\(?:u\w{0,3})?)?\Z")
_NAME_FIELD = re.compile(r"""\b(?:action|name|tool|tool_name)["']?\s*+:\s*+["']([^"']*+)["']""")
_ANSWER_FIELD = re.compile(
    r"""\b(?:action_input|arguments|final_answer)["']?\s*+:\s*+(?:\{\s*+["']\w++["']\s*+:\s*+)?"""
)
_THOUGHT_FIELD = re.compile(r"""\bthought["']?\s*+:\s*+""")
_OPENING_FENCE = re.compile(r"\A\s*+```\w*+\s*+(?=\W*+thought)", re.I)
_FENCE_LINE = re.compile(r"^[ \t]*+```\w*+[ \t\r]*+(?:\n|\Z)", re.M)


@dataclass(frozen=True)
class Preview:
    thought: str
    action: str
    answer: str
    over: bool  # the model has gone past the end of its turn, so generation can stop


def preview(text: str) -> Preview:
    text = without_half_label(text)
    layout = lay_out(text)
    extent = layout.extent
    if layout.kind == "prose" or layout.tentative:
        written = _OPENING_FENCE.sub("", _HALF_BLOB.sub("", text, count=1), count=1)
        return Preview(clean_thought(written, _SHOWN_WITHOUT_LABEL), "", "", False)
    thought = clean_thought(layout.thought, _SHOWN_WITHOUT_LABEL)
    if layout.kind == "answer":
        before, _, last = extent.body.rpartition("\n")
        label = label_at(last, 0) if before and extent.end == len(text) else None
        # Whether this line is part of the answer depends on what comes after its label.
        undecided = label and label.kind in ("action", "question")
        return Preview(thought, "", before.rstrip() if undecided else extent.body, extent.over)
    if re.match(r"(?:```\w*+|<tool_call>)?[\s\[]*+(?:\{|\Z)", extent.body):
        return _of_blob(thought, extent)
    return _of_named(thought, extent)


def _of_blob(thought: str, extent: Extent) -> Preview:
    blob = extent.body
    if not thought and (field := _THOUGHT_FIELD.search(blob)):
        thought = _string_so_far(blob, field.end())
    name = _NAME_FIELD.search(blob)
    if name and squash(name[1]) not in ANSWER_NAMES:
        shown = _FENCE_LINE.sub("", re.sub(r"</?tool_call>", "", blob))
        return Preview(thought, shown.strip(), "", extent.over)
    field = _ANSWER_FIELD.search(blob)
    is_answer = field and (name or field[0].startswith("final"))
    answer = _string_so_far(blob, field.end()) if field and is_answer else ""
    return Preview(thought, "", answer, extent.over)


def _of_named(thought: str, extent: Extent) -> Preview:
    action = extent.body.strip()
    called = CALLED.match(action)
    name = squash(called["name"] if called else action.partition(":")[0])
    if name in ANSWER_NAMES and (called or extent.input is not None):
        given = (extent.input or "").strip()
        if called and extent.input is None:
            end = closing(action, called.end())
            given = action[called.end() + 1 : end - 1 if end else None].lstrip()
        key = ANSWER_KEY.match(given)
        given = given[key.end() :] if key else given
        if STRING.match(given):
            given = _string_so_far(given, 0)
        elif not extent.over and re.fullmatch(r"[a-z_]*+\s*+|\{.*", given, re.S):
            given = ""  # it may yet be the name of an argument
        return Preview(thought, "", given, extent.over)
    if NO_TOOL.match(action) or any(each.startswith(name) for each in (*ANSWER_NAMES, "none")):
        return Preview(thought, "", "", extent.over)
    written = _FENCE_LINE.sub("", (extent.input or "").lstrip()).strip()
    if not written.strip("`"):
        written = ""
    return Preview(thought, f"{action}\n{written}".strip(), "", extent.over)


def _string_so_far(text: str, start: int) -> str:
    string = STRING.match(_HALF_ESCAPE.sub(lambda match: match[1] or "", text), start)
    return decode(string).strip() if string else ""
