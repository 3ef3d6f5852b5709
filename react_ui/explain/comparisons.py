"""Lays out runs of one question: two side by side, or several with a tally."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from react_ui.explain import wording
from react_ui.explain.compare import first_difference, shared_number, tally
from react_ui.explain.markup import Child, join, tag
from react_ui.explain.text import answer_html
from react_ui.explain.views import Renderer, View
from react_ui.run import Run


@dataclass(frozen=True)
class Side:
    title: str
    renderer: Renderer
    run: Run
    activity: str | None = None


def side_by_side(left: Side, right: Side, marked: bool) -> View:
    """`marked` points out the first difference, and folds the steps before it."""
    differs_at = first_difference([left.run, right.run]) if marked else None
    view: View = {}
    for slot, side in (("left", left), ("right", right)):
        answer = side.renderer.answer(side.run, side.activity)
        view[slot] = {
            "verdict": tag("div.verdict", tag("h3", side.title), answer),
            **side.renderer.steps(side.run, side.activity, differs_at),
        }
    return view


def many_times(renderers: Sequence[Renderer], runs: Sequence[Run]) -> View:
    answered = [run for run in runs if run.answer]
    answers = [run.answer for run in answered]
    rows = tally(answers)
    fates = Counter(map(_fate, runs)).most_common()
    shared = shared_number(runs[0].question, answers)
    head = tag(
        "div.tally",
        tag("h3", f"The answers at temperature {runs[0].settings.temperature:g}"),
        tag("p", f"Of {len(runs)} runs: {', '.join(f'{n} {fate}' for fate, n in fates)}."),
        tag("ul", [_row(answer, times, len(answers)) for answer, times in rows]),
        tag("p", f"The number {shared[0]} is in {shared[1]} of the answers.")
        if shared and shared[1] > rows[0][1]
        else None,
        tag("p", _parting(answered)) if len(answered) > 1 else None,
    )
    differs_at = first_difference(answered)
    attempts = {
        f"run{number}": _attempt(number, run, renderer, differs_at if run.answer else None)
        for number, (run, renderer) in enumerate(zip(runs, renderers, strict=False), 1)
    }
    return {"head": {"tally": head}, "left": attempts}


def _row(answer: str, times: int, among: int) -> Markup:
    return tag(
        "li",
        tag("div.words", answer_html(answer, None)),
        tag("span.bar", tag("span", style=f"width:{times / among:.0%}")),
        f"{times} of {among}",
    )


def _fate(run: Run) -> str:
    if run.answer:
        return "answered"
    if run.outcome is None:
        return "working" if run.steps else "waiting"
    if run.outcome == "failed":
        return "failed"
    if run.unanswered_request:
        return "stopped at an action that needs permission"
    return "stopped" if run.steps else "never started"


def _parting(runs: Sequence[Run]) -> str:
    if (index := first_difference(runs)) is not None:
        return f"The runs part at step {index + 1}."
    if (index := first_difference(runs, wording=True)) is not None:
        return (
            f"Those that answered took the same actions. Their wording parts at step {index + 1}."
        )
    greedy = runs[0].settings.temperature == 0
    advice = " At temperature 0 it always picks the likeliest word: raise it and try again."
    return f"Those that answered are the same, word for word.{advice if greedy else ''}"


def _attempt(number: int, run: Run, renderer: Renderer, differs_at: int | None) -> Markup:
    parted: Child = None
    if differs_at is not None and differs_at < len(run.steps):
        title, detail = wording.headline(run.steps[differs_at], ended=True)
        parted = tag("span.aside", f"Step {differs_at + 1}: {detail or title}")
    outcome = wording.one_line(run.answer) or _fate(run)
    return tag(
        "details.attempt",
        tag("summary", tag("span.title", tag("b", f"Run {number}"), f": {outcome}"), parted),
        tag("div.column", join(renderer.steps(run, "Working…", differs_at).values())),
    )
