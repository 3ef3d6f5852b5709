"""How runs of one question differ."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest

from react_ui.explain.figures import figures_in
from react_ui.explain.numbers import Place, origin_of
from react_ui.run import Run, Step

# What cannot change the meaning: a thousands comma, ".00", and the mark that ends the answer.
_MERE_FORM = re.compile(r"(?<=\d),(?=\d{3}\b)|(?<=\d)\.00?(?!\.?\d)|(?:[.。]|(?<!\d)!)$")


def first_difference(runs: Sequence[Run], wording: bool = False) -> int | None:
    """The first step at which the runs act or observe differently, or, if asked, word it so."""
    for index, steps in enumerate(zip_longest(*(run.steps for run in runs))):
        if len({step and (_deed(step), wording and step.text) for step in steps}) > 1:
            return index
    return None


def _deed(step: Step) -> tuple[str | None, ...]:
    """3*12 and 3 * 12 are one action."""
    return step.tool, str(step.arguments).replace(" ", ""), step.observation


def tally(answers: Sequence[str]) -> list[tuple[str, int]]:
    """Each answer in its own words, and how often it was given. One word can reverse an answer,
    so only those with the same words count together."""
    alike: dict[str, list[str]] = {}
    for answer in answers:
        alike.setdefault(_MERE_FORM.sub("", " ".join(answer.split())), []).append(answer)
    return sorted(((same[0], len(same)) for same in alike.values()), key=lambda row: -row[1])


def shared_number(question: str, answers: Sequence[str]) -> tuple[str, int] | None:
    """The number, not from the question, that most answers hold, and how many hold it."""
    asked, places = [Place(0, None, question)], [Place(0, None, answer) for answer in answers]
    holders = Counter[str]()
    for answer in answers:
        for number in figures_in(answer, prose=True):
            if not origin_of(number, asked):
                times = sum(bool(origin_of(number, [place])) for place in places)
                holders[answer[number.start : number.end]] = times
    return next(iter(holders.most_common(1)), None)
