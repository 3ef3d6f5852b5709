"""Divides a turn into its thought and its action or answer. It needs no tools, and checks no call.

A thought may mention labels, so each possible opening is ranked, and the first of the best wins.
"""

import re
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Literal

from react_ui.dialects.reader import labels
from react_ui.dialects.reader.extents import BLOB, Extent, action_extent, answer_extent, call_extent
from react_ui.dialects.reader.labels import Label, label_at, past_space, runs_on
from react_ui.dialects.reader.literals import Fence, closing, fence_at

NO_TOOL = re.compile(
    r"[ \t*`\"'(\[]*+(?:(?:none|n/?a|null|nil|nothing|no|not[ _](?:needed|required|applicable)|无"
    r"|no_(?:action|tool)\w*+)(?![\w-])|[-.]*+\s*+\Z|-++\r?\n)",
    re.I,
)
_WHOLE_CALL = re.compile(
    r"""\s*+(?:```|[{<]|\[\s*+\{ | [*`]*+[\w.-]++[*`]*+[(\[{]
    | [^\n]{0,60}?\s++[*_\#> -]{0,6}+(?i:action[ _\\-]{0,2}input))""",
    re.X,
)
_ONE_WORD = re.compile(r"\s*+\S++[ \t\r]*+(?:\n|\Z)")
_FEW_WORDS = re.compile(r"\s*+(?:\S++[ \t\r]*+){1,3}+(?:\n|\Z)")
_MARK = re.compile(
    rf"""(?P<line>\n) | (?<![`"'])(?:(?P<think><think>) | (?P<call>{labels.CALL_TAG}))
    | [ ](?: (?<=[:.!?。][ ])(?=\{{|\**+(?:Action|Final[ ]Answer)\**+:)
           | (?=Action:[ ]\S{{1,60}}+\s++Action[ ]Input:))""",
    re.X,
)
_THINK_END = re.compile("</think>")
_PROPER = re.compile(r"^(?:Action|Final Answer):", re.M)
_INDENT = re.compile(r"[ \t]*+")
_NAME_KEY = re.compile(r"""\b(?:name|action|tool)["']?\s*+:""")
_ARGUMENTS_KEY = re.compile(r"""(?:arguments|parameters|args|input)["']?\s*+:""")


@dataclass(frozen=True)
class Layout:
    thought: str  # as written, labels and all
    kind: Literal["action", "answer", "prose"]
    extent: Extent
    tentative: bool = False  # a bare "Answer:", which may yet prove to be part of the thought


class _Rank(IntEnum):
    ASIDE = 0  # "Action: none", or a sentence where a call should be
    LOOSE = 1  # a bare "Answer:", a label in a list or a sentence, a call with no label
    STYLED = 2  # a label in another spelling
    PROPER = 3


@dataclass(frozen=True)
class _Opening:
    kind: Literal["action", "answer"]
    rank: _Rank
    start: int
    inside: int
    label: Label | None = None
    decisive: bool = False  # nothing later can outrank it
    wrapper: int | None = None  # where a fence around the turn's own labels opens


def lay_out(text: str) -> Layout:
    scan = _Scan(text)
    opening = scan.best
    if not opening:
        return Layout(text[: scan.start], "prose", Extent(text[scan.start :], len(text)))
    thought, wrapped = text[: opening.start], opening.wrapper is not None
    if opening.kind == "answer" and opening.label:
        extent = answer_extent(text, opening.label, wrapped)
    elif opening.label:
        extent = action_extent(text, opening.label, wrapped)
    else:
        extent = call_extent(text, opening.start)
    settled = scan.ended
    if opening.wrapper is not None:
        before = text[: opening.wrapper]
        thought = before + thought[opening.wrapper :].partition("\n")[2]
        # After other text, a fence that is still open may prove to be a quoted example.
        settled &= not before[scan.start :].strip() or text.count("```", opening.wrapper) > 1
    tentative = bool(opening.label and opening.label.kind == "answer" and not settled)
    return Layout(thought, opening.kind, replace(extent, over=extent.over and settled), tentative)


class _Scan:
    def __init__(self, text: str) -> None:
        self.text = text
        self.start = _past_unopened_think(text)  # where the text outside think blocks begins
        self.best: _Opening | None = None
        self.ended = False
        self._wrapper = range(0)
        self._unclosed: set[str] = set()  # searched for to the end once, and so never again
        position = self._line(self.start)
        while not self.ended and (mark := _MARK.search(text, position)):
            position = self._line(mark.end()) if mark["line"] else self._mid_line(mark)

    def _offer(self, opening: _Opening) -> None:
        if not self.best or opening.rank > self.best.rank:
            wrapper = self._wrapper.start if opening.start in self._wrapper else None
            self.best, self.ended = replace(opening, wrapper=wrapper), opening.decisive

    def _line(self, start: int) -> int:
        """Looks at the start of a line, and gives the offset from which to go on."""
        if label := label_at(self.text, start):
            self._label(label)
            return label.end
        first = past_space(self.text, start, _INDENT)
        if blob := BLOB.match(self.text, first):
            return self._blob(blob)
        if first not in self._wrapper and (fence := fence_at(self.text, first)):
            if not self._holds_the_turn(fence, first):
                return fence.end
            self._wrapper = range(first, fence.end)
        return first

    def _mid_line(self, mark: re.Match[str]) -> int:
        start, end = mark.span()
        opens_line = start == 0 or self.text[start - 1] in "\n>"
        if mark["think"] and "think" not in self._unclosed:
            close = _THINK_END.search(self.text, end)
            if close or opens_line or past_space(self.text, 0) == start:
                self.start = close.end() if close else len(self.text)
                return self._line(self.start)
            self._unclosed.add("think")
        elif mark["call"]:
            rank = _Rank.STYLED if opens_line else _Rank.LOOSE
            self._offer(_Opening("action", rank, start, start, decisive=opens_line))
        elif blob := BLOB.match(self.text, end):
            return self._blob(blob)
        elif label := label_at(self.text, end):
            self._label(label)
        return end

    def _label(self, label: Label) -> None:
        rank = _Rank.PROPER if label.proper else _Rank.LOOSE if label.casual else _Rank.STYLED
        if label.kind == "action":
            self._action(label, rank)
        elif label.kind == "final":
            self._offer(_Opening("answer", rank, label.start, label.end, label, label.proper))
        elif label.kind == "answer" and not label.casual:
            self._offer(_Opening("answer", _Rank.LOOSE, label.start, label.end, label))
        elif self.best and self._ends_the_turn(label, self.best):
            self.ended = True

    def _action(self, label: Label, rank: _Rank) -> None:
        text, inside = self.text, label.end
        whole = bool(_WHOLE_CALL.match(text, inside))
        named = whole or (_FEW_WORDS if label.proper else _ONE_WORD).match(text, inside)
        name = past_space(text, inside)
        if not named or NO_TOOL.match(text, name) or label_at(text, name):
            if label.casual and name < len(text):
                return
            rank = _Rank.ASIDE
        decisive = rank == _Rank.PROPER or (rank == _Rank.STYLED and whole)
        self._offer(_Opening("action", rank, label.start, inside, label, decisive))

    def _ends_the_turn(self, label: Label, best: _Opening) -> bool:
        if runs_on(self.text, label):
            return True
        if best.kind == "answer":
            invented = label.kind in ("observation", "question") and not label.casual
            return invented and best.rank > _Rank.LOOSE
        if NO_TOOL.match(self.text, past_space(self.text, best.inside)):
            return False
        if label.kind == "input":
            return best.rank > _Rank.ASIDE and not label.casual
        in_style = best.label and best.label.decoration == label.decoration
        return label.kind in ("observation", "question") and bool(in_style or not label.casual)

    def _blob(self, blob: re.Match[str]) -> int:
        """JSON with no label before it."""
        end = None if "blob" in self._unclosed else closing(self.text, blob.start("object"))
        written = self.text[blob.start() : end or blob.end() + 200]
        if not blob["other"] or (_NAME_KEY.search(written) and _ARGUMENTS_KEY.search(written)):
            self._offer(_Opening("action", _Rank.LOOSE, blob.start(), blob.start()))
        in_thought = blob.start() > past_space(self.text, self.start)
        if end is None or (in_thought and _PROPER.search(written)):
            self._unclosed.add("blob")
            return blob.end()
        after = past_space(self.text, end)
        return after + 3 if blob[0].startswith("`") and self.text.startswith("```", after) else end

    def _holds_the_turn(self, fence: Fence, start: int) -> bool:
        """Whether a fence is around the turn's own labels, and not around code or an example."""
        if not fence.closed or "\n```" in fence.content:
            return True
        first = label_at(self.text, past_space(self.text, fence.inside))
        if not first or first.kind not in ("thought", "action", "final", "question"):
            return False
        if fence.language == "python" and first.word.islower():
            return False
        rest = past_space(self.text, fence.end)
        following = label_at(self.text, rest)
        ends_turn = following.kind == "observation" if following else rest == len(self.text)
        return ends_turn or past_space(self.text, self.start) == start


def _past_unopened_think(text: str) -> int:
    """Some chat templates open the think block themselves, so that only its end is written."""
    close = _THINK_END.search(text)
    if not close or "<think>" in text[: close.start()]:
        return 0
    before, after = text[: close.start()], text[close.end() :]
    if before.count("```") % 2 or before.endswith(("`", '"', "'")):
        return 0
    if before.endswith(" ") and before.startswith(("Thought:", "Action:", "Final Answer:")):
        return 0
    begins = after.lstrip()
    if label_at(begins, 0) or BLOB.match(begins) or re.match(labels.CALL_TAG, begins):
        return close.end()
    if _PROPER.search(before):  # the tag may be part of an input or an answer
        return close.end() if begins and before.endswith("\n") and after[0] in "\r\n" else 0
    return 0 if before.endswith(" ") and after.startswith(" ") else close.end()
