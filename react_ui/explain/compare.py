"""How runs of one question differ."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest

from react_ui.explain.numbers import origin_of, places_in
from react_ui.run import Run, Step
from react_ui.tools.maths.numerals import find_numbers


def first_difference(runs: Sequence[Run], wording: bool = False) -> int | None:
    """The first step at which the runs act or observe differently, or, if asked, word it so."""
    for index, steps in enumerate(zip_longest(*(run.steps for run in runs))):
        if len({step and (_deed(step), wording and step.text) for step in steps}) > 1:
            return index
    return None


def _deed(step: Step) -> tuple[str | None, ...]:
    """3*12 and 3 * 12 are one action."""
    return step.tool, str(step.arguments).replace(" ", ""), step.observation


def gist(run: Run) -> str:
    """What an answer comes to, so that "You pay $44." and "44.0" count as one."""
    if not run.answer:
        return "No answer"
    *results, question = places_in(run)
    numbers = list(find_numbers(run.answer, prose=True))
    last_result = [number for number in numbers if origin_of(number, results[:1])]
    new = [number for number in numbers if not origin_of(number, [question])]
    if given := [number for number in last_result if number in new] or last_result or new:
        figure = f"{given[-1].readings[-1]:,f}"
        return figure.rstrip("0").rstrip(".") if "." in figure else figure
    return re.sub(r"\s+", " ", run.answer).strip(" .!。").capitalize()


def tally(runs: Sequence[Run]) -> list[tuple[str, int]]:
    return Counter(map(gist, runs)).most_common()
