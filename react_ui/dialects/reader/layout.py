"""Divides a turn into its thought and its action or answer. It needs no tools, and checks no call.

A thought may mention labels, so each possible opening is ranked, and the first of the best wins.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal

from react_ui.dialects.reader.labels import CALL_TAG, NO_TOOL, Label, label_at, past_reasoning
from react_ui.dialects.reader.literals import closing, fence_at

CALLED = re.compile(r"`?(?P<name>[\w.-]++) ?(?=[(\[{])")
TO_JSON = re.compile(rf"\s*+(?:{CALL_TAG}|```\w*+)?[\s\[]*+(?=\{{)")
_JSON_CALL = re.compile(
    TO_JSON.pattern
    + r'\{\s*+"(?:action"|thought"|name":\s*+"[^"\n]*+",\s*+"(?:arguments|parameters)")'
)
_WHOLE_CALL = re.compile(r"\s*+(?:```|[{<]|`?[\w.-]++[(\[]|[^\n]*+\s++\**Action[ _]Input)", re.I)
_BREAK = re.compile(r"\n|(?<=[.:!?。]) ")
_CALL_TAG = re.compile(CALL_TAG)
_AROUND_THE_TURN = re.compile(r"\s*+`{3,}+\w*+\n(?=Thought:|Action:|Final Answer:)")
_BARE_FENCE = re.compile(r"`{3,}+[ \r]*+$", re.M)
_SPACE = re.compile(r"\s*+")


@dataclass(frozen=True)
class Layout:
    kind: Literal["action", "answer", "prose"]
    thought: str  # as written, labels and all
    body: str  # what follows the opening label
    end: int
    input: str | None = None  # what follows "Action Input:"
    over: bool = False  # something that does not belong to the turn begins at `end`
    tentative: bool = False  # it may yet prove to be part of the thought


class _Rank(IntEnum):
    ASIDE = 0  # "Action: None"
    LOOSE = 1  # "Answer:", a label inside a line, or a call with no label
    STYLED = 2  # a label in another spelling
    CERTAIN = 3


def lay_out(text: str) -> Layout:
    start = past_reasoning(text)
    fence = _AROUND_THE_TURN.match(text, start)
    turn = _Turn(text, fenced=bool(fence))
    first = fence.end() if fence else start
    rank, place, settled = turn.opening(first)
    if rank is None:
        return Layout("prose", text[:start], text[first:], len(text))
    thought, label = text[:start] + text[first:place], label_at(text, place)
    if label and label.kind != "action":
        end, over = turn.end_of_answer(label)
        tentative = label.kind == "answer" and not settled
        body = label.unbold(text[label.end : end]).strip()
        return Layout("answer", thought, body, end, None, over and settled, tentative)
    inside = label.end if label else place
    end, over = turn.end_of_action(inside, is_input=False)
    body, written = text[inside:end], None
    if label and (given := label_at(text, end + 1)) and given.kind == "input":
        end, over = turn.end_of_action(given.end, is_input=True)
        body, written = label.unbold(body), given.unbold(text[given.end : end])
    return Layout("action", thought, body, end, written, over and settled)


@dataclass(frozen=True)
class _Turn:
    text: str
    fenced: bool  # the whole of it is inside a fence

    def opening(self, start: int) -> tuple[_Rank | None, int, bool]:
        """The best opening's rank and place, and whether nothing more could change them."""
        best, best_place = None, start
        for place in self._places(start):
            label = label_at(self.text, place)
            opens_line = place == start or self.text[place - 1] == "\n"
            has_begun = best not in (None, _Rank.ASIDE)
            if has_begun and label and opens_line and label.kind in ("observation", "question"):
                return best, best_place, True  # the model has gone on to make up what follows
            rank = self._rank(place, label, opens_line)
            if rank == _Rank.CERTAIN:
                return rank, place, True
            if rank is not None and (best is None or rank > best):
                best, best_place = rank, place
        return best, best_place, False

    def _rank(self, place: int, label: Label | None, opens_line: bool) -> _Rank | None:
        text = self.text
        if not label:
            if _CALL_TAG.match(text, place):
                return _Rank.CERTAIN if opens_line else _Rank.LOOSE
            return _Rank.LOOSE if _JSON_CALL.match(text, place) else None
        inside = self._past_space(label.end)
        is_call = label.kind == "action" and _WHOLE_CALL.match(text, inside)
        if not opens_line:
            return _Rank.LOOSE if is_call or label.kind == "final" else None
        if label.kind not in ("action", "final"):
            return _Rank.LOOSE if label.kind == "answer" else None
        names_nothing = inside == len(text) or NO_TOOL.match(text, inside) or label_at(text, inside)
        if label.kind == "action" and names_nothing:
            return _Rank.ASIDE
        is_exact = label.written in ("Action:", "Final Answer:")
        return _Rank.CERTAIN if is_exact or is_call else _Rank.STYLED

    def end_of_answer(self, opener: Label) -> tuple[int, bool]:
        """An answer may have labelled lines of its own, so only the turn's own style ends it."""
        for line in self._lines_after(opener.end):
            if self._closes_the_turn(line):
                return line - 1, False
            label = label_at(self.text, line)
            if label and (opener.is_bold or not label.is_bold) and self._is_next_turn(label):
                if self.text[opener.end : line].rstrip().endswith((":", "：")):
                    break  # the answer announced them, as in "A step looks like this:"
                return line - 1, True
        return len(self.text), False

    def _is_next_turn(self, label: Label) -> bool:
        if label.kind == "question":  # and not one that the answer asks, as a quiz does
            reply = self._past_space(self.text.find("\n", label.end) + 1 or len(self.text))
            following = label_at(self.text, reply)
            if following:
                return following.kind in ("thought", "final")
            return self.text.startswith("Assistant:", reply)
        if label.kind == "action":
            return bool(_WHOLE_CALL.match(self.text, label.end))
        return label.kind in ("thought", "observation", "final")

    def end_of_action(self, start: int, is_input: bool) -> tuple[int, bool]:
        past = self._past_value(start, is_input)
        for line in self._lines_after(past):
            is_another = past > start and _JSON_CALL.match(self.text, line)
            if label_at(self.text, line) or is_another or self._closes_the_turn(line):
                return line - 1, True
        return len(self.text), False

    def _past_value(self, start: int, is_input: bool) -> int:
        """Steps over a string, brackets or a fence, inside which nothing is a label."""
        text, value = self.text, self._past_space(start)
        if (fence := fence_at(text, value)) and not self._closes_the_turn(value):
            return fence.end
        if text.startswith("<function=", value):
            return text.find("</function>", value) + 1 or len(text)
        if opening := TO_JSON.match(text, value) or (not is_input and CALLED.match(text, value)):
            return closing(text, opening.end()) or len(text)
        return (closing(text, value) or len(text)) if text.startswith('"', value) else start

    def _closes_the_turn(self, line: int) -> bool:
        if self.fenced and _BARE_FENCE.match(self.text, line):
            fence = fence_at(self.text, line)
            return not (fence and fence.closed)  # or else it opens a block of its own
        return self.text.startswith("</think>", line)

    def _places(self, position: int) -> Iterator[int]:
        """Where lines and sentences begin, outside fences."""
        while True:
            yield position
            opens_line = position == 0 or self.text[position - 1] == "\n"
            fence = fence_at(self.text, position) if opens_line else None
            if not (found := _BREAK.search(self.text, fence.end if fence else position)):
                return
            position = found.end()

    def _lines_after(self, position: int) -> Iterator[int]:
        _, *places = self._places(position)
        return (place for place in places if self.text[place - 1] == "\n")

    def _past_space(self, start: int) -> int:
        space = _SPACE.match(self.text, start)
        return space.end() if space else start
