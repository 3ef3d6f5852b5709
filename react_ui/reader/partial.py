"""What can be shown of a turn that is still being written."""

import re
from dataclasses import dataclass

from react_ui.reader.calls import ANSWER_NAMES, CALLED, squash
from react_ui.reader.finished import ANSWER_KEY
from react_ui.reader.labels import SPELLINGS, label_at, without_half_label
from react_ui.reader.layout import NO_TOOL, Layout, clean_thought, lay_out
from react_ui.reader.literals import STRING, closing, decode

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
_FENCE_LINE = re.compile(r"^[ \t]*+```\w*+[ \t\r]*+(?:\n|\Z)", re.M)


@dataclass(frozen=True)
class Preview:
    thought: str
    action: str
    answer: str
    over: bool  # the model has gone past the end of its turn, so generation can stop


def preview(text: str) -> Preview:
    layout = lay_out(without_half_label(text))
    if layout.kind == "prose":
        written = layout.thought + _HALF_BLOB.sub("", layout.body, count=1)
        written = re.sub(r"\A\s*+```\w*+\s*+(?=(?i:\W*+thought))", "", written)
        return Preview(clean_thought(written, _SHOWN_WITHOUT_LABEL), "", "", False)
    if layout.tentative:
        written = without_half_label(text)
        return Preview(clean_thought(written, _SHOWN_WITHOUT_LABEL), "", "", False)
    thought = clean_thought(layout.thought, _SHOWN_WITHOUT_LABEL)
    if layout.kind == "answer":
        before, _, last = layout.body.rpartition("\n")
        undecided = before and not layout.over and layout.end == len(text) and label_at(last, 0)
        return Preview(thought, "", before.rstrip() if undecided else layout.body, layout.over)
    if re.match(r"(?:```\w*+|<tool_call>)?[\s\[]*+(?:\{|\Z)", layout.body):
        return _of_blob(thought, layout)
    return _of_named(thought, layout)


def _of_blob(thought: str, layout: Layout) -> Preview:
    blob = layout.body
    if not thought and (field := _THOUGHT_FIELD.search(blob)):
        thought = _string_so_far(blob, field.end())
    name = _NAME_FIELD.search(blob)
    if name and squash(name[1]) not in ANSWER_NAMES:
        shown = _FENCE_LINE.sub("", re.sub(r"</?tool_call>", "", blob))
        return Preview(thought, shown.strip(), "", layout.over)
    field = _ANSWER_FIELD.search(blob)
    is_answer = field and (name or field[0].startswith("final"))
    answer = _string_so_far(blob, field.end()) if field and is_answer else ""
    return Preview(thought, "", answer, layout.over)


def _of_named(thought: str, layout: Layout) -> Preview:
    action = layout.body.strip()
    called = CALLED.match(action)
    name = squash(called["name"] if called else action.partition(":")[0])
    if name in ANSWER_NAMES and (called or layout.input is not None):
        given = (layout.input or "").strip()
        if called and layout.input is None:
            end = closing(action, called.end())
            given = action[called.end() + 1 : end - 1 if end else None].lstrip()
        key = ANSWER_KEY.match(given)
        given = given[key.end() :] if key else given
        if STRING.match(given):
            given = _string_so_far(given, 0)
        elif not layout.over and re.fullmatch(r"[a-z_]*+\s*+|\{.*", given, re.S):
            given = ""  # it may yet be the name of an argument
        return Preview(thought, "", given, layout.over)
    if NO_TOOL.match(action) or any(each.startswith(name) for each in (*ANSWER_NAMES, "none")):
        return Preview(thought, "", "", layout.over)
    written = _FENCE_LINE.sub("", (layout.input or "").lstrip()).strip()
    if not written.strip("`"):
        written = ""
    return Preview(thought, f"{action}\n{written}".strip(), "", layout.over)


def _string_so_far(text: str, start: int) -> str:
    string = STRING.match(_HALF_ESCAPE.sub(lambda match: match[1] or "", text), start)
    return decode(string).strip() if string else ""
