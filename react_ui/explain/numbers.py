"""Finds the numbers in a text, and where in a conversation each could have come from."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, Context, Decimal
from functools import cached_property

from react_ui.explain.wording import readable
from react_ui.run import Run

_EXACT = Context(prec=MAX_PREC, Emax=MAX_EMAX, Emin=MIN_EMIN)
_SCALES = {"thousand": 3, "million": 6, "billion": 9, "trillion": 12, "万": 4, "亿": 8}
_WORDS = {
    **{word: value for value, word in enumerate(("zero", "one", "two", "three", "four", "five"))},
    **{word: value for value, word in enumerate(("six", "seven", "eight", "nine", "ten"), 6)},
    **{"eleven": 11, "twelve": 12, "dozen": 12, "fifteen": 15, "twenty": 20, "hundred": 100},
    **{"twice": 2, "double": 2, "triple": 3},
}
_WORD = re.compile(rf"\b(?:{'|'.join(_WORDS)})\b", re.IGNORECASE | re.ASCII)
_PATTERN = rf"""
    (?P<minus> (?<![0-9A-Za-z)\]%]) [-−] [$€£¥]? )?
    (?: (?<![A-Za-z_\d]) | (?<=\dx) )   # not the end of a name, as in log10; 3x12 is a product
    (?P<digits>
        (?<!\d,) \d{{1,3}} (?:[,\u00a0\u202f]\d{{3}}){{1,99}} (?!,?\d) (?:\.\d+)?
      | DECIMAL_COMMA
      | \d+ (?:\.\d+)?
      | (?<![\w.]) \.\d+
    )
    (?P<exponent> [eE][-+]?\d{{1,3}} (?!\d) )?
    (?: \ ? (?P<percent> % | percent\b ) | \ ? (?P<scale> {"|".join(_SCALES)} ) )?
"""
# In code "3,5" is two numbers, and in a sentence it is three and a half.
_IN_CODE = re.compile(_PATTERN.replace("DECIMAL_COMMA", "(?!)"), re.VERBOSE)
_IN_PROSE = re.compile(
    _PATTERN.replace(
        "DECIMAL_COMMA", r"(?P<comma> (?<!\d,) \d+ (?:\.\d{3}){0,9} ,\d{1,2} (?!,?\d) )"
    ),
    re.VERBOSE,
)


@dataclass(frozen=True)
class Number:
    start: int
    end: int
    readings: tuple[Decimal, ...]  # "15%" may stand for 0.15 or for 15


def find_numbers(text: str, prose: bool = False) -> Iterator[Number]:
    for match in (_IN_PROSE if prose else _IN_CODE).finditer(text):
        digits = match["digits"]
        if prose and match["comma"]:
            digits = digits.replace(".", "").replace(",", ".")
        plain = Decimal(re.sub(r"[^\d.]", "", digits) + (match["exponent"] or ""))
        _, figures, exponent = plain.as_tuple()
        shifts = [-2, 0] if match["percent"] else [0]
        if match["scale"]:
            shifts = [_SCALES[match["scale"]], 0]
        signs = [1] if match["minus"] else [0]
        if match["minus"] and re.search(
            r"[\d)] $", text[max(match.start() - 2, 0) : match.start()]
        ):
            signs = [1, 0]  # "12 -5" is a subtraction, or two cells of a row
        readings = (
            Decimal((sign, figures, int(exponent) + shift)) for sign in signs for shift in shifts
        )
        yield Number(match.start(), match.end(), tuple(readings))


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
            slack = Decimal((0, (5 if rounded else 0,), int(reading.as_tuple().exponent) - 1))
            index = bisect_left(values, _EXACT.subtract(reading, slack))
            if index < len(values) and values[index] <= _EXACT.add(reading, slack):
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
