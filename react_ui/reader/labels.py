"""The labels and tags that divide a turn, in each spelling that is tolerated."""

import re

SPELLINGS = {
    "thought": ("thought", "thoughts", "思考"),
    "input": ("action input", "action inputs", "action arguments", "tool input", "行动输入"),
    "argument": ("input", "arguments", "args", "parameters"),  # a label only after an action
    "action": ("action", "tool call", "行动"),
    "final": ("final answer", "final response", "final result", "最终答案"),
    "answer": ("answer", "答案"),
    "observation": ("observation", "tool result", "tool response", "tool output", "观察"),
    "question": ("question", "new question", "next question", "user", "human", "问题"),
}
_KINDS = {word.replace(" ", ""): kind for kind, words in SPELLINGS.items() for word in words}
_WORDS = "|".join(
    word.replace(" ", r"(?:\\?_|[ \t-]{0,2})") for words in SPELLINGS.values() for word in words
)
_LEAD = r"(?P<indent>[ \t\ufeff]*+)(?P<lead>(?:(?:\#{1,6}+|[->*•]|\d{1,2}[.)])[ \t]++)?)"
LABEL = rf"""{_LEAD} (?P<bold>[*_`]{{0,3}}+) (?P<word>(?i:{_WORDS})) (?P<number>[ ]?\#?\d{{1,3}})?
    (?: (?P=bold)[ ]?[:：] | [ ]?[:：](?P<unbold>[ ]?(?P=bold))?
      | (?P<heading>(?P=bold)[ \t\r]*+(?=\n)) )"""
_LABEL = re.compile(LABEL, re.X)
# In the middle of a line, only the exact spelling is a label.
INLINE = r"(?<=[.!?。][ ])(?=\*{0,2}(?:Action|Final[ ]Answer)\*{0,2}:)"

THINK = "think|thinking|reasoning|thought"
CALL_TAG = r"<tool_call>|<function[=_ >]|<invoke[ ]|\[TOOL_CALLS\]|<\|python_tag\|>"
ANSWER_TAG = r"<(?:final_)?answer>"
END_TAG = r"</(?:final_)?answer>|<tool_response>|<\|(?:im_end|im_start|endoftext|eot_id)\|>"
_TAGS = (
    *(f"<{slash}{name}>" for slash in ("", "/") for name in THINK.split("|")),
    *(f"<{slash}{name}>" for slash in ("", "/") for name in ("answer", "final_answer")),
    *("<tool_call>", "</tool_call>", "<tool_response>", "<function=", "<invoke ", "[TOOL_CALLS]"),
    *("<|python_tag|>", "<|im_end|>", "<|im_start|>", "<|endoftext|>", "<|eot_id|>"),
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
        self.proper = match[0] in ("Action:", "Final Answer:")
        # As in **Final Answer: 42**, where the emphasis closes after the text.
        self.open_bold = match["bold"] if match[0].count(match["bold"]) == 1 else ""


def label_at(text: str, start: int) -> Label | None:
    match = _LABEL.match(text, start)
    if not match:
        return None
    is_title = match["bold"] or "#" in match["lead"]
    return Label(match) if match["heading"] is None or is_title else None


def without_half_label(text: str) -> str:
    """Drops an ending that more text could turn into a label, a tag or a fence."""
    line = text.rfind("\n") + 1
    last = text[line:]
    if len(last) < 60:
        label = label_at(last, 0)
        if label and label.open_bold and not last[label.end :].strip("*_` "):
            return text[:line]
        if _DECORATION.sub("", last).casefold() in _HALF_WORDS and not last.strip().isdigit():
            return text[:line]
    for length in range(min(len(last), 16), 0, -1):
        if last[-length:] in _HALVES:
            return text[:-length]
    return text
