"""The labels and tags that divide a turn, in each spelling that is tolerated."""

import re
from collections.abc import Collection

SPELLINGS = {
    "thought": ("thought",),
    "input": ("action input",),
    "argument": ("input", "arguments"),  # a label only after an action
    "action": ("action",),
    "final": ("final answer",),
    "answer": ("answer",),
    "observation": ("observation",),
    "question": ("question", "user"),
}
_KINDS = {word.replace(" ", ""): kind for kind, words in SPELLINGS.items() for word in words}
_WORDS = "|".join(
    word.replace(" ", r"(?:\\?_|[ \t-]{0,2})") for words in SPELLINGS.values() for word in words
)
_LEAD = r"(?P<indent>[ \t\ufeff]*+)(?P<lead>(?:(?:\#{1,6}+|[->*•]|\d{1,2}[.)])[ \t]++)?)"
_PATTERN = rf"""{_LEAD} (?P<bold>[*_`]{{0,3}}+)
    (?P<word>(?i:{_WORDS})) (?P<number>[ ]?\#?\d{{1,3}})?
    (?: (?P=bold)[ ]?[:：] | [ ]?[:：](?P<unbold>[ ]?(?P=bold))?
      | (?P<heading>(?P=bold)[ \t\r]*+(?=\n)) )"""
_LABEL = re.compile(_PATTERN, re.X)
_SPACE = re.compile(r"\s*+")

_THINK_TAG = re.compile(r"</?think>")
CALL_TAG = r"<tool_call>|<function=|\[TOOL_CALLS\]|<\|python_tag\|>"
END_TAG = r"<tool_response>|<\|(?:im_end|im_start|endoftext|eot_id)\|>"
_TAGS = (
    *("<think>", "</think>", "<tool_call>", "</tool_call>", "<tool_response>", "<function="),
    *(
        "[TOOL_CALLS]",
        "<|python_tag|>",
        "<|im_end|>",
        "<|im_start|>",
        "<|endoftext|>",
        "<|eot_id|>",
    ),
)
_MID_LINE = (*_TAGS, " Action:", " Action Input:", " Final Answer:")
_HALVES = {whole[:length] for whole in _MID_LINE for length in range(1, len(whole))}
_HALF_WORDS = {word[:length] for word in _KINDS for length in range(len(word) + 1)}
_DECORATION = re.compile(r"[\s\d#>*•_`~.)\\\ufeff-]+")


class Label:
    def __init__(self, match: re.Match[str]) -> None:
        self.start, self.end = match.span()
        self.word = match["word"]
        self.kind = _KINDS.get(_DECORATION.sub("", self.word).casefold(), "thought")
        self.indent = len(match["indent"])
        self.numbered = bool(match["number"])
        self.decoration = re.sub(r"\d+", "1", match["lead"].strip()) + match["bold"]
        inline = match.string[max(self.start - 1, 0) : self.start] == " "
        self.proper = match[0] in ("Action:", "Final Answer:") and not inline
        # In a sentence or a list, as a plan might have it.
        self.casual = inline or match["lead"][:1] not in ("", "#", ">")
        # As in **Final Answer: 42**, where the emphasis closes after the text.
        self.open_bold = match["bold"] if match[0].count(match["bold"]) == 1 else ""


def label_at(text: str, start: int) -> Label | None:
    match = _LABEL.match(text, start)
    if not match:
        return None
    is_title = match["bold"] or "#" in match["lead"]
    return Label(match) if match["heading"] is None or is_title else None


def past_space(text: str, start: int, space: re.Pattern[str] = _SPACE) -> int:
    match = space.match(text, start)
    return match.end() if match else start


def runs_on(text: str, label: Label) -> bool:
    """A question and then a fresh thought: the model has gone on to an example of its own."""
    if label.kind != "question":
        return False
    next_line = past_space(text, text.find("\n", label.end) + 1 or len(text))
    following = label_at(text, next_line)
    return following.kind == "thought" if following else text.startswith("Assistant:", next_line)


_NO_ACTION = re.compile(r"\s*+(?:none|no (?:action|tool))\b", re.I)


def clean_thought(written: str, kinds: Collection[str] = ("thought",)) -> str:
    """A thought without its tags, without labels of these kinds, and without "Action: None"."""
    lines = _THINK_TAG.sub("\n", written).split("\n")
    for index, line in enumerate(lines):
        label = label_at(line + "\n", 0)
        if label and label.kind == "action" and _NO_ACTION.match(line, label.end):
            lines[index] = ""
        elif label and label.kind in kinds:
            lines[index] = line[label.end :].replace(label.open_bold, "", 1).lstrip()
    return "\n".join(line.rstrip("\r") for line in lines).strip()


def without_half_label(text: str) -> str:
    """Drops an ending that more text could turn into a label, a tag or a fence."""
    cut = line = text.rfind("\n") + 1
    for tag in _THINK_TAG.finditer(text, line):
        cut, line = tag.span()
    last = text[line:]
    if len(last) < 60:
        label = label_at(last, 0)
        if label and label.open_bold and not last[label.end :].strip("*_` "):
            return text[:cut]
        if _DECORATION.sub("", last).casefold() in _HALF_WORDS and not last.strip().isdigit():
            return text[:cut]
    for length in range(min(len(last), 16), 0, -1):
        if last[-length:] in _HALVES:
            return text[:-length]
    return text
