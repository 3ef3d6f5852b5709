"""Lays cards out. Live, replayed, compared and exported runs are all drawn here."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial

from markupsafe import Markup

from react_ui.explain import cards, wording
from react_ui.explain.compare import first_difference, gist, tally
from react_ui.explain.markup import Child, join, tag
from react_ui.explain.numbers import Place, places_in
from react_ui.explain.text import anchored, answer_html
from react_ui.run import Run, Step

Pieces = dict[str, Markup]  # in order, each under a key that lasts while the run grows
View = dict[str, Pieces]  # by slot: chat, head, left, right, foot


class Painter:
    """Draws one run again and again as it grows, redoing only the cards that changed."""

    def __init__(
        self,
        history: Sequence[Run] = (),
        editable: bool = False,
        parsed: dict[Place, Place] | None = None,
    ) -> None:
        """Painters that share `parsed` search each text for numbers only once between them."""
        self._parsed = {} if parsed is None else parsed
        self._history = history
        self._turn = len(history)
        self._editable = editable
        self._drawn: dict[str, tuple[object, Markup]] = {}

    def view(self, run: Run, activity: str = "") -> View:
        """`activity` says what a run that is under way is doing."""
        steps = self.steps(run, paused=run.outcome is None and not activity)
        return {"chat": self.chat(run, activity), "left": steps, "foot": gauge(run)}

    def chat(self, run: Run, activity: str = "") -> Pieces:
        asked = (run.question, run.files)
        return {
            "question": self._once("question", asked, partial(self._question, run)),
            "answer": self._answer(run, activity),
        }

    def steps(self, run: Run, differs_at: int | None = None, paused: bool = False) -> Pieces:
        pieces: Pieces = {}
        later = list(enumerate(run.summaries))
        for index, step in enumerate(run.steps):
            # A summary stands right after the steps that it replaces.
            while later and later[0][1].replaces <= index:
                number, summary = later.pop(0)
                superseded = cards.summary_moment(later[0][1]) if later else None
                draw = partial(cards.summary_card, summary, superseded)
                key = f"summary{number}"
                pieces[key] = self._once(key, (summary, superseded), draw)
            standing = cards.Standing(
                self._turn,
                index,
                ended=run.outcome is not None and step.status in ("writing", "ready"),
                paused=paused and step.status == "ready",
                forgotten_at=cards.summary_moment(later[0][1]) if later else None,
                differs=index == differs_at,
                folded=index < (differs_at or 0),
                editable=self._editable,
            )
            key = f"step{index}"
            pieces[key] = self._once(
                key, (step, standing), partial(self._step, run, step, standing)
            )
        if ending := cards.ending_card(run):
            pieces["ending"] = ending
        return pieces

    def verdict(self, run: Run, title: str) -> Markup:
        """Heads a column when runs stand side by side."""
        return tag("div.verdict", tag("h3", title), self._answer(run, "Working…"))

    def _once(self, key: str, inputs: object, draw: Callable[[], Markup]) -> Markup:
        if key not in self._drawn or self._drawn[key][0] != inputs:
            self._drawn[key] = inputs, draw()
        return self._drawn[key][1]

    @cached_property
    def _earlier_places(self) -> list[Place]:
        turns = reversed(list(enumerate(self._history)))
        return [place for turn, run in turns for place in places_in(run, turn)]

    def _places(self, run: Run, before: int | None = None) -> list[Place]:
        places = [*places_in(run, self._turn, before), *self._earlier_places]
        return [self._parsed.setdefault(place, place) for place in places]

    def _step(self, run: Run, step: Step, standing: cards.Standing) -> Markup:
        places = [] if step.status == "writing" else self._places(run, standing.index)
        return cards.step_card(step, standing, places)

    def _question(self, run: Run) -> Markup:
        return tag(
            "div.bubble.asked",
            tag("span.unseen", "You: "),
            anchored(Place(self._turn, None, run.question)),
            [tag("span.file", file.name) for file in run.files],
        )

    def _answer(self, run: Run, activity: str) -> Markup:
        if run.answer:
            return self._once("answer", run.answer, partial(self._final_answer, run))
        last = run.steps[-1] if run.steps else None
        if run.outcome is None and last and last.status == "writing" and last.answer:
            return tag("div.bubble.answered", answer_html(last.answer, None))
        said = {"stopped": "Stopped before it answered.", "failed": run.error}
        return tag("div.bubble.pending", said.get(run.outcome or "", activity or "Paused."))

    def _final_answer(self, run: Run) -> Markup:
        return tag(
            "div.bubble.answered",
            answer_html(run.answer, self._places(run)),
            map(cards.picture, run.pictures),
            [tag("p.caution", wording.CAUTIONS[caution]) for caution in run.cautions],
        )


def gauge(run: Run) -> Pieces:
    tokens, at = 0, -1
    for index, step in enumerate(run.steps):
        if step.scratchpad_tokens:
            tokens, at = step.scratchpad_tokens, index
    if run.summaries and run.summaries[-1].replaces >= at:
        tokens = run.summaries[-1].tokens_after
    limit = run.settings.scratchpad_tokens
    meter = tag("meter", value=tokens, max=limit, high=0.85 * limit, aria_label="Scratchpad")
    filled = tag("span", tag("b", f"{tokens:,}"), f" of {limit:,} tokens")
    hint = "The model's working memory. A token is a word or part of one."
    return {"gauge": tag("div.gauge", tag("span", "Scratchpad"), meter, filled, title=hint)}


def side_by_side(
    painters: Sequence[Painter], runs: Sequence[Run], titles: Sequence[str], marked: bool
) -> View:
    """`marked` points out the first difference, and folds the steps before it."""
    differs_at = first_difference(runs) if marked else None
    return {
        slot: {"verdict": painter.verdict(run, title), **painter.steps(run, differs_at)}
        for slot, painter, run, title in zip(("left", "right"), painters, runs, titles, strict=True)
    }


def many_times(painters: Sequence[Painter], runs: Sequence[Run]) -> View:
    finished = [run for run in runs if run.outcome and run.outcome != "stopped"]
    differs_at = first_difference(finished)
    temperature = runs[0].settings.temperature
    rows = [
        tag(
            "li",
            tag("span.gist", wording.one_line(answer)),
            tag("span.bar", tag("span", style=f"width:{times / len(painters):.0%}")),
            f"{times} of {len(painters)}",
        )
        for answer, times in tally(finished)
    ]
    head = tag(
        "div.tally",
        tag("h3", f"The answers at temperature {temperature:g}"),
        tag("ul", rows),
        tag("p", _parting(finished)) if len(finished) > 1 else None,
    )
    attempts = {
        f"run{number}": _attempt(number, run, painter, differs_at if run.outcome else None)
        for number, (run, painter) in enumerate(zip(runs, painters, strict=False), 1)
    }
    return {"head": {"tally": head}, "left": attempts}


def _parting(runs: Sequence[Run]) -> str:
    if (index := first_difference(runs)) is not None:
        return f"The runs part at step {index + 1}."
    if (index := first_difference(runs, wording=True)) is not None:
        return f"The runs took the same actions. Their wording parts at step {index + 1}."
    greedy = runs[0].settings.temperature == 0
    advice = " At temperature 0 it always picks the likeliest word: raise it and try again."
    return f"The runs are the same, word for word.{advice if greedy else ''}"


def _attempt(number: int, run: Run, painter: Painter, differs_at: int | None) -> Markup:
    parted: Child = None
    if differs_at is not None and differs_at < len(run.steps):
        title, detail = wording.headline(run.steps[differs_at], ended=True)
        parted = tag("span.aside", f"Step {differs_at + 1}: {detail or title}")
    outcome = wording.one_line(gist(run)) if run.outcome else "working…"
    return tag(
        "details.attempt",
        tag("summary", tag("span.title", tag("b", f"Run {number}"), f": {outcome}"), parted),
        tag("div.column", join(painter.steps(run, differs_at).values())),
    )
