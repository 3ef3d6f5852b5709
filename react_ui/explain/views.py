"""Lays a run's cards out. Live, replayed, compared and exported runs are all drawn here."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial

from markupsafe import Markup

from react_ui.explain import cards, wording
from react_ui.explain.markup import tag
from react_ui.explain.numbers import Place, before_step, earlier_places, places_in, quoted_places
from react_ui.explain.path import path
from react_ui.explain.text import anchored, answer_html
from react_ui.run import Run, Step
from react_ui.step import Pending, Writing
from react_ui.tools.tool import Tool

Pieces = dict[str, Markup]  # in order, each under a key that lasts while the run grows
View = dict[str, Pieces]  # by slot
SLOTS = ("chat", "head", "left", "right", "foot")


class Renderer:
    """Draws one run again and again as it grows, redoing only the cards that changed."""

    def __init__(
        self,
        history: Sequence[Run] = (),
        *,
        turn: int | None = None,
        editable: bool = False,
        with_prompts: bool = True,
        folding: bool = True,
        tools: Mapping[str, Tool] | None = None,
        parsed: dict[Place, Place] | None = None,
    ) -> None:
        """`turn` is the run's place in the chat, if that is not just after its `history`.

        Renderers that share `parsed` search each text for numbers only once between them.
        """
        self._parsed = {} if parsed is None else parsed
        self._history = history
        self._tools = tools or {}
        self._turn = len(history) if turn is None else turn
        self._editable = editable
        self._with_prompts = with_prompts
        self._folding = folding
        self._drawn: dict[str, tuple[object, Markup]] = {}
        self._placed: tuple[Run, list[Place]] | None = None

    def view(self, run: Run, activity: str | None = None) -> View:
        """`activity` says what a run that is under way is doing."""
        chat = {"question": self.question(run), "answer": self.answer(run, activity)}
        return {"chat": chat, "left": self.steps(run, activity), "foot": gauge(run)}

    def question(self, run: Run) -> Markup:
        return self._once("question", (run.question, run.files), partial(self._question, run))

    def answer(self, run: Run, activity: str | None) -> Markup:
        if run.answer:
            return self._once("answer", run.answer, partial(self._final_answer, run))
        if run.outcome is None and isinstance(last := run.last_state, Writing) and last.answer:
            return tag("div.bubble.answered", answer_html(last.answer, None))
        return tag("div.bubble.pending", wording.no_answer(run, activity))

    def steps(self, run: Run, activity: str | None = None, differs_at: int | None = None) -> Pieces:
        pieces: Pieces = {"path": path(run, activity)}
        folded_before = _first_open(run) if self._folding else differs_at or 0
        later = list(enumerate(run.summaries))
        for index, step in enumerate(run.steps):
            # A summary stands right after the steps that it replaces.
            while later and later[0][1].replaces <= index:
                number, summary = later.pop(0)
                superseded = cards.summary_moment(later[0][1]) if later else None
                shown = summary, superseded, summary.replaces < folded_before
                key = f"summary{number}"
                pieces[key] = self._once(key, shown, partial(cards.summary_card, *shown))
            unfinished = isinstance(step.state, Writing | Pending)
            context = cards.StepContext(
                self._turn,
                index,
                ended=unfinished and run.outcome is not None,
                waits=unfinished and run.outcome is None and activity is None,
                forgotten_at=cards.summary_moment(later[0][1]) if later else None,
                differs=index == differs_at,
                folded=index < folded_before and index != differs_at,
                editable=self._editable,
                with_prompt=self._with_prompts,
                tool_does=_first_line(self._tools.get(step.tool)) if step.tool else None,
            )
            key = f"step{index}"
            pieces[key] = self._once(key, (step, context), partial(self._step, run, step, context))
        if ending := cards.ending_card(run):
            pieces["ending"] = ending
        return pieces

    def _once(self, key: str, inputs: object, draw: Callable[[], Markup]) -> Markup:
        if key not in self._drawn or self._drawn[key][0] != inputs:
            self._drawn[key] = inputs, draw()
        return self._drawn[key][1]

    @cached_property
    def _earlier_places(self) -> list[Place]:
        return earlier_places(self._history)

    def _places(self, run: Run) -> list[Place]:
        """Found once for a run, however many of its cards are drawn."""
        if self._placed is None or self._placed[0] is not run:
            places = [*places_in(run, self._turn), *self._earlier_places]
            self._placed = run, [self._parsed.setdefault(place, place) for place in places]
        return self._placed[1]

    def _step(self, run: Run, step: Step, context: cards.StepContext) -> Markup:
        places = [] if isinstance(step.state, Writing) else self._places(run)
        return cards.step_card(step, context, before_step(places, self._turn, context.index))

    def _question(self, run: Run) -> Markup:
        return tag(
            "div.bubble.asked",
            tag("span.unseen", "You: "),
            anchored(Place(self._turn, None, run.question)),
            [tag("span.file", file.name) for file in run.files],
            [
                tag("span.quoted", wording.QUOTED[place.source], anchored(place))
                for place in quoted_places(run, self._turn)
            ],
        )

    def _final_answer(self, run: Run) -> Markup:
        return tag(
            "div.bubble.answered",
            answer_html(run.answer, self._places(run)),
            map(cards.picture, run.pictures),
            [tag("p.caution", wording.CAUTIONS[caution]) for caution in run.cautions],
        )


def _first_open(run: Run) -> int:
    """Finished cards fold. The latest result stays in view while the model thinks about it."""
    writing = run.outcome is None and isinstance(run.last_state, Writing)
    return len(run.steps) - (2 if writing or len(run.steps) <= 2 else 1)


def _first_line(tool: Tool | None) -> str | None:
    return tool.description.partition("\n")[0] if tool else None


def gauge(run: Run) -> Pieces:
    tokens, at = 0, -1
    for index, step in enumerate(run.steps):
        if step.scratchpad_tokens:
            tokens, at = step.scratchpad_tokens, index
    if run.summaries and run.summaries[-1].replaces >= at:
        tokens = run.summaries[-1].tokens_after
    limit = run.settings.scratchpad_tokens if run.scratchpad_limit is None else run.scratchpad_limit
    why = " (the model's most)" if limit < run.settings.scratchpad_tokens else ""
    meter = tag("meter", value=tokens, max=limit, high=0.85 * limit, aria_label="Scratchpad")
    filled = tag("span", tag("b", f"{tokens:,}"), f" of {limit:,} tokens{why}")
    hint = "The model's working memory. A token is a word or part of one."
    return {"gauge": tag("div.gauge", tag("span", "Scratchpad"), meter, filled, title=hint)}
