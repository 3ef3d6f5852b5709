"""Where in a conversation each number could have come from."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from react_ui.explain.wording import readable
from react_ui.run import Run
from react_ui.tools.maths.numerals import Number, find_numbers, rounding_to

_WORDS = {
    **{word: value for value, word in enumerate(("zero", "one", "two", "three", "four", "five"))},
    **{word: value for value, word in enumerate(("six", "seven", "eight", "nine", "ten"), 6)},
    **{"eleven": 11, "twelve": 12, "dozen": 12, "fifteen": 15, "twenty": 20, "hundred": 100},
    **{"twice": 2, "double": 2, "triple": 3},
}
_WORD = re.compile(rf"\b(?:{'|'.join(_WORDS)})\b", re.IGNORECASE | re.ASCII)


@dataclass(frozen=True)
class Place:
    """A question, or the result of one step."""

    turn: int
    step: int | None  # None for the question
    text: str
    edited: bool = False

    @cached_property
    def numbers(self) -> list[Number]:
        if self.step is not None:
            return list(find_numbers(self.text))
        words = (
            Number(match.start(), match.end(), (Decimal(_WORDS[match[0].lower()]),))
            for match in _WORD.finditer(self.text)
        )
        return sorted([*find_numbers(self.text, prose=True), *words], key=lambda each: each.start)

    def find(self, number: Number, rounded: bool) -> Number | None:
        """One that equals `number`, or would if rounded to as many places as `number` shows."""
        values, numbers = self._by_value
        for reading in number.readings:
            low, high = rounding_to(reading) if rounded else (reading, reading)
            index = bisect_left(values, low)
            if index < len(values) and values[index] <= high:
                return numbers[values[index]]
        return None

    @cached_property
    def _by_value(self) -> tuple[list[Decimal], dict[Decimal, Number]]:
        numbers = {value: each for each in reversed(self.numbers) for value in each.readings}
        return sorted(numbers), numbers


@dataclass(frozen=True)
class Origin:
    place: Place
    number: Number
    rounded: bool


def places_in(run: Run, turn: int = 0, before: int | None = None) -> list[Place]:
    """Newest first. An error message or a note from the app is not the source of a number."""
    results = [
        Place(turn, index, readable(step.observation), edited=step.observation_by == "visitor")
        for index, step in enumerate(run.steps[:before])
        if step.status == "done" and step.observation
    ]
    return [*reversed(results), Place(turn, None, run.question)]


def origin_of(number: Number, places: Sequence[Place]) -> Origin | None:
    """The first place that holds the number, or else the first result that rounds to it."""
    for rounded in (False, True):
        for place in places:
            if not (rounded and place.step is None) and (found := place.find(number, rounded)):
                return Origin(place, found, rounded)
    return None
