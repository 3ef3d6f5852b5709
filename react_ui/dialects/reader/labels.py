"""The labels and tags that divide a turn."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

Kind = Literal["thought", "action", "input", "final", "answer", "observation", "question"]

KINDS: dict[str, Kind] = {
    "thought": "thought",
    "action": "action",
    "actioninput": "input",
    "finalanswer": "final",
    "answer": "answer",
    "observation": "observation",
    "question": "question",
    "user": "question",
}
# A label begins with a capital, so that a line of code such as `answer: int = 2` is not one.
_LABEL = re.compile(
    r"[ \t]*+(?P<bold>\*\*)?(?P<word>[A-Z][A-Za-z]++(?:[ _](?i:input|answer))?)(?: \d++)?"
    r"(?:\*\*[:：]|[:：](?(bold)(?:\*\*)?))"
)
CALL_TAG = r"<tool_call>|<function=|\[TOOL_CALLS\]|<\|python_tag\|>"
NO_TOOL = re.compile(r"\s*+[(`]?(?:none|n/a|no|not)\b(?!\()", re.I)

_THINK_TAG = re.compile(r"</?think>")
# A chat template may open the block itself, so that only its end is written.
_REASONING = re.compile(
    r"""\s*+<think>.*?(?:</think>|\Z)
    | (?!\s*+(?:Thought|Action|Final[ ]Answer):)(?:(?!<think>).)*?(?<![ `"'])</think>(?=\s*+\S)""",
    re.S | re.X,
)
_MID_LINE = ("<think>", "</think>", "<tool_call>", "<function=", " Action:", " Final Answer:")
_HALVES = {whole[:length] for whole in _MID_LINE for length in range(1, len(whole))}


@dataclass(frozen=True)
class Label:
    kind: Kind
    start: int
    end: int
    written: str

    @property
    def is_bold(self) -> bool:
        return "**" in self.written

    def unbold(self, text: str) -> str:
        """In **Final Answer: 42**, the bold type ends in the text after the label."""
        return text.replace("**", "", 1) if self.written.count("**") == 1 else text


def squash(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).casefold()


def label_at(text: str, start: int) -> Label | None:
    match = _LABEL.match(text, start)
    kind = match and KINDS.get(squash(match["word"]))
    return Label(kind, start, match.end(), match[0]) if match and kind else None


def past_reasoning(text: str) -> int:
    """Where the text after a think block begins. Nothing inside the block is a label."""
    reasoning = _REASONING.match(text)
    return reasoning.end() if reasoning else 0


def clean_thought(written: str, kinds: Collection[str] = ("thought",)) -> str:
    """A thought without its tags, without labels of these kinds, and without "Action: None"."""
    lines = _THINK_TAG.sub("\n", written).replace("\r\n", "\n").split("\n")
    for index, line in enumerate(lines):
        label = label_at(line, 0)
        if label and label.kind in ("action", "input") and NO_TOOL.match(line, label.end):
            lines[index] = ""
        elif label and label.kind in kinds:
            lines[index] = label.unbold(line[label.end :]).lstrip()
    return "\n".join(lines).strip()


def without_half_label(text: str) -> str:
    """Drops an ending that more text could turn into a label, a tag or a fence."""
    last = _THINK_TAG.split(text.rpartition("\n")[2])[-1]
    word = squash(re.sub(r"(?<=[A-Za-z] )\d+", "", last))
    undecided = not label_at(last, 0) or re.fullmatch(r"\s*+\*\*[^*]*[:：]\*?", last)
    if undecided and any(each.startswith(word) for each in KINDS):
        return text[: len(text) - len(last)]
    return next(
        (text.removesuffix(last[-n:]) for n in range(14, 0, -1) if last[-n:] in _HALVES), text
    )
