"""Where in a conversation each number, name or id could have come from."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Literal

from react_ui.explain.figures import Clock, Ratio, figures_in
from react_ui.explain.results import lay_out, plain
from react_ui.explain.wording import error_line
from react_ui.run import Quote, Run
from react_ui.step import Returned
from react_ui.tools.maths.numerals import Numeral, rounding_to

_WORDS = {
    **{word: value for value, word in enumerate(("zero", "one", "two", "three", "four", "five"))},
    **{word: value for value, word in enumerate(("six", "seven", "eight", "nine", "ten"), 6)},
    **{"eleven": 11, "twelve": 12, "dozen": 12, "fifteen": 15, "twenty": 20, "hundred": 100},
    **{"twice": 2, "double": 2, "triple": 3},
}
_WORD = re.compile(rf"\b(?:{'|'.join(_WORDS)})\b", re.IGNORECASE | re.ASCII)
_ID = re.compile(r"(?=.*[\d_])(?=.*[^\W\d_])(?!\d+e\d+$)(?![a-z]+-\d\b)[^\W_][\w-]{1,59}")
_NAME = re.compile(rf"{_ID.pattern}|[^\W\d_](?:[^\W\d_]|[ '’.&-]){{1,59}}")
_MOST_ROUNDING = Decimal("0.05")  # as a share of the number, so 0.667 is no origin for 1

PlaceKind = Literal["question", "result", "edited_result"]


@dataclass(frozen=True)
class Place:
    """A question, or the result of one step."""

    turn: int
    step: int | None  # None for the question
    text: str
    edited: bool = False
    inputs: str = ""  # what the tool was given, which it may only have said back
    failed: bool = False  # an error may put a name right, but is the source of no number

    @property
    def source(self) -> PlaceKind:
        return "question" if self.step is None else "edited_result" if self.edited else "result"

    @cached_property
    def numbers(self) -> list[Numeral]:
        if self.source != "question":
            return [] if self.failed else figures_in(self.text)
        words = (
            Numeral(match.start(), match.end(), (Decimal(_WORDS[match[0].lower()]),))
            for match in _WORD.finditer(self.text)
        )
        return sorted([*figures_in(self.text, prose=True), *words], key=lambda each: each.start)

    @cached_property
    def folded(self) -> str:
        return self.text.casefold()

    @property
    def key(self) -> str:
        return f"{self.turn}:{'q' if self.step is None else self.step}"

    def address(self, number: Numeral) -> str:
        return f"{self.key}:{number.start}"

    def find(self, ranges: Sequence[tuple["_Key", "_Key"]]) -> Numeral | None:
        """One that lies in the first of these ranges to hold any."""
        keys, numbers = self._by_value
        for low, high in ranges:
            index = bisect_left(keys, low)
            if index < len(keys) and keys[index] <= high:
                return numbers[keys[index]]
        return None

    @cached_property
    def _by_value(self) -> tuple[list["_Key"], dict["_Key", Numeral]]:
        numbers = {key: each for each in reversed(self.numbers) for key in _keys(each)}
        given = {key for each in figures_in(self.inputs) for key in _keys(each, worked_out=False)}
        # A single digit, as in 4 / 2 = 2, comes back by chance more often than as an echo.
        by_chance = set() if given == set(numbers) else {(False, digit) for digit in range(10)}
        return sorted(numbers.keys() - (given - by_chance)), numbers


_Key = tuple[bool, Decimal]  # whether it is a time of day, and its value


def _keys(number: Numeral, worked_out: bool = True) -> Iterator[_Key]:
    if isinstance(number, Ratio):
        yield from (key for part in number.parts for key in _keys(part))
    if worked_out or not isinstance(number, Ratio):
        yield from ((isinstance(number, Clock), reading) for reading in number.readings)


def _ranges(number: Numeral, rounded: bool) -> Iterator[tuple[_Key, _Key]]:
    """What equals `number`, or would if rounded to as many places as `number` shows."""
    is_clock = isinstance(number, Clock)
    for reading in number.readings:
        low, high = _rounded_from(reading) if rounded and not is_clock else (reading, reading)
        yield (is_clock, low), (is_clock, high)


def _rounded_from(reading: Decimal) -> tuple[Decimal, Decimal]:
    low, high = rounding_to(reading)
    slack = abs(reading) * _MOST_ROUNDING
    return max(low, reading - slack), min(high, reading + slack)


@dataclass(frozen=True)
class Origin:
    place: Place
    number: Numeral
    rounded: bool


def places_in(run: Run, turn: int = 0) -> list[Place]:
    """Newest first. A note from the app is the source of nothing."""
    results = [
        _result(turn, index, step.state)
        for index, step in enumerate(run.steps)
        if isinstance(step.state, Returned) and step.observation
    ]
    return [*reversed(results), Place(turn, None, run.question), *quoted_places(run, turn)]


def before_step(places: Sequence[Place], turn: int, index: int) -> list[Place]:
    """Those that the model could have read when it wrote that step."""
    return [p for p in places if p.turn != turn or p.step is None or p.step < index]


def quoted_places(run: Run, turn: int) -> list[Place]:
    """They stand for turns that are not in this chat, so their turn is below zero."""
    steps: dict[PlaceKind, int | None] = {"result": 0, "edited_result": 1, "question": None}
    return [
        Place(-1 - turn, step, text, edited=source == "edited_result")
        for source, step in steps.items()
        if (text := "; ".join(quote.text for quote in run.quotes if quote.source == source))
    ]


def quotes_in(run: Run, history: Sequence[Run]) -> tuple[Quote, ...]:
    """The numbers and names in a run that came from earlier turns, and no more."""
    turn = len(history)
    places = [*places_in(run, turn), *earlier_places(history)]
    texts: list[tuple[str, int, bool]] = [(run.answer, len(run.steps), True)]
    names: list[tuple[str, PlaceKind]] = []
    for index, step in enumerate(run.steps):
        for value in map(plain, step.arguments.values()):
            if not is_a_name(value):
                texts.append((value, index, False))
            elif place := origin_of_name(value, before_step(places, turn, index)):
                names += [(value, place.source)] if place.turn != turn else []
        texts += [(step.answer or "", index, True)]
    origins = [
        origin
        for text, before, prose in texts
        for _, origin in trace(text, before_step(places, turn, before), prose)
        if origin and origin.place.turn != turn
    ]
    found = ((o.place.text[o.number.start : o.number.end], o.place.source) for o in origins)
    return tuple(
        Quote(text=text, source=source) for text, source in dict.fromkeys([*found, *names])
    )


def earlier_places(history: Sequence[Run]) -> list[Place]:
    turns = reversed(list(enumerate(history)))
    return [place for turn, run in turns for place in places_in(run, turn)]


def _result(turn: int, index: int, step: Returned) -> Place:
    edited, observation = step.observation_by == "visitor", step.observation
    # A search that cites its sources found the number there, even if it was asked for.
    inputs = "" if edited or step.sources else plain(list(step.arguments.values()))
    if step.status == "tool_error":
        return Place(turn, index, error_line(observation), edited, inputs, failed=True)
    return Place(turn, index, lay_out(observation).text, edited, inputs)


def is_a_name(value: str) -> bool:
    """Whether an input is one name or id, which is traced whole and not number by number."""
    return bool(_NAME.fullmatch(value))


def must_have_an_origin(name: str) -> bool:
    """An id or a proper name, as against a word that the model may fairly choose itself."""
    return bool(_ID.fullmatch(name)) or all(word[:1].isupper() for word in name.split())


def origin_of_name(name: str, places: Sequence[Place]) -> Place | None:
    whole = re.compile(rf"(?<![A-Za-z\d]){re.escape(name)}(?![A-Za-z\d])", re.IGNORECASE)
    folded = name.casefold()  # a plain search is far quicker, and rules out most places
    holders = (each for each in places if folded in each.folded and whole.search(each.text))
    return next((place for place in holders if not whole.search(place.inputs)), None)


def origin_of(number: Numeral, places: Sequence[Place]) -> Origin | None:
    """The first place that holds the number, or else the first result that rounds to it."""
    for rounded in (False, True):
        ranges = list(_ranges(number, rounded))
        for place in places:
            exact_only = place.step is None
            if not (rounded and exact_only) and (found := place.find(ranges)):
                return Origin(place, found, rounded)
    return None


def trace(
    text: str, places: Sequence[Place], prose: bool
) -> Iterator[tuple[Numeral, Origin | None]]:
    """Each number in an answer (prose) or in a tool's input, with its origin."""
    for number in figures_in(text, prose):
        origin = origin_of(number, places)
        if isinstance(number, Ratio):
            parts = [(part, origin_of(part, places)) for part in number.parts]
            if not (prose and origin) or all(found for _, found in parts):
                yield from parts
                continue
        yield number, origin
