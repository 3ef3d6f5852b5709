"""One card for each step, summary and ending. Each part says who wrote it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from react_ui.explain import wording
from react_ui.explain.markup import Child, button, join, tag
from react_ui.explain.numbers import Place
from react_ui.explain.results import lay_out, plain
from react_ui.explain.text import anchored, answer_html, traced_input
from react_ui.run import Picture, Run, Step, Summary
from react_ui.step import Pending, Writing
from react_ui.values import Author

TROUBLE = ("tool_error", "malformed", "repeated", "doubted")
_LEAST_ODDS_SHOWN = 0.01
_CHOICES = (("Allow", "allow"), ("Deny", "deny"))


@dataclass(frozen=True)
class StepContext:
    """All that a step's card shows which the step does not know itself."""

    turn: int
    index: int
    ended: bool = False  # the run ended during this step
    waits: bool = False  # nothing will happen until the visitor goes on, allows or denies
    forgotten_at: int | None = None  # the moment of the summary that replaced it
    differs: bool = False  # the first difference between the runs being compared
    folded: bool = False
    editable: bool = False
    with_prompt: bool = True
    tool_does: str | None = None  # its own description, for when it asks for permission


def step_card(step: Step, context: StepContext, places: Sequence[Place]) -> Markup:
    title, detail = wording.headline(step, context.ended)
    kind = "trouble" if step.status in TROUBLE else step.status
    writing = isinstance(step.state, Writing)
    waiting = step.state if context.waits and isinstance(step.state, Pending) else None
    permission = "Denied" if step.status == "denied" else "Allowed" if step.allowed else None
    notes = [
        tag("span.badge.differs", "First difference") if context.differs else None,
        tag("span.badge.visitor", "Edited by the visitor") if _edited(step) else None,
        tag("span.badge.visitor", permission) if permission else None,
        _forgotten_badge(context.forgotten_at),
        None if writing else _seconds(step.model_seconds + step.tool_seconds),
    ]
    answer = step.answer and answer_html(step.answer, None if writing else places)
    action = [
        _part("Action", step.action_by, _action(step, places)),
        _request(waiting, context) if waiting and waiting.status == "asking" else None,
        _part("Permission", "visitor", permission),
        _part("Answer", "model", answer),
        _part("Observation", step.observation_by, _observation(step, context)),
    ]
    if not writing or context.ended:
        action += [_raw(step), tag("div.step-foot", _odds(step), _step_buttons(step, context))]
    notices = [_part("Note", "app", wording.NOTICES[notice]) for notice in step.notices]
    body: list[Child] = [_part("Thought", "model", step.thought), notices, action]
    if waiting and waiting.status == "ready":  # the thought would give the action away
        title, detail = "Paused before its action", ""
        ask = tag("summary", "What will it do? Guess, then open this.")
        body = [tag("details.guess", ask, tag("div.body", body))]
    return _card(
        f"{kind}.{'differs' if context.differs else ''}",
        [tag("span.number", str(context.index + 1)), _title(title, detail), notes],
        body,
        moment=2 * context.index,
        forgotten_at=context.forgotten_at,
        tokens=step.scratchpad_tokens,
        folded=context.folded,
    )


def summary_moment(summary: Summary) -> int:
    """Moments put cards in the order of events, for replay. Steps have the even ones."""
    return 2 * summary.replaces + 1


def summary_card(summary: Summary, forgotten_at: int | None, folded: bool) -> Markup:
    steps = {0: "its first thought", 1: "step 1"}.get(summary.replaces)
    saved = summary.tokens_before - summary.tokens_after
    detail = f"{wording.count(saved, 'token')} saved" if saved > 0 else "no tokens saved"
    title = _title(f"Summary of {steps or f'steps 1 to {summary.replaces}'}", detail)
    why = (
        f"After step {summary.replaces + 1} the scratchpad was over its limit. From then on the"
        " model saw this in place of what came before that step's action."
        f" The scratchpad went from {summary.tokens_before:,} to {summary.tokens_after:,} tokens."
    )
    return _card(
        "summary",
        [tag("span.number.icon"), title, _forgotten_badge(forgotten_at), _seconds(summary.seconds)],
        [
            _part("Summary", summary.by, summary.text),
            _part("Kept", "app", summary.kept),
            tag("p.aside", why),
        ],
        moment=summary_moment(summary),
        forgotten_at=forgotten_at,
        tokens=summary.tokens_after,
        folded=folded,
    )


def ending_card(run: Run) -> Markup | None:
    if not (words := wording.ending(run)):
        return None
    title, text = words
    return _card(
        "notice" if run.outcome == "answered" and not run.cautions else "trouble",
        [tag("span.number.icon"), _title(title, "")],
        [_part("Note", "app", text)],
        moment=2 * len(run.steps),
    )


def picture(shown: Picture) -> Markup:
    """An SVG in an <img> can run no script and fetch nothing."""
    return tag(
        "img.picture", src=f"data:{shown.media_type};base64,{shown.base64}", alt=shown.caption
    )


def _card(
    kind: str,
    head: Child,
    body: Child,
    moment: int,
    forgotten_at: int | None = None,
    tokens: int = 0,
    folded: bool = False,
) -> Markup:
    return tag(
        f"details.card.{kind}.{'' if forgotten_at is None else 'forgotten'}",
        tag("summary", head),
        tag("div.body", body),
        open=not folded,
        data_folded=folded,
        data_moment=moment,
        data_forgotten_at=forgotten_at,
        data_tokens=tokens or None,
    )


def _title(title: str, detail: str) -> Markup:
    return tag("span.title", tag("b", title), detail and f": {detail}")


def _seconds(seconds: float) -> Markup:
    return tag("span.seconds", f"{seconds:.1f} s")


def _forgotten_badge(forgotten_at: int | None) -> Markup | None:
    return None if forgotten_at is None else tag("span.badge.summarised", "Summarised")


def _edited(step: Step) -> bool:
    return "visitor" in (step.action_by, step.observation_by)


def _part(word: str, author: Author, content: Child) -> Markup | None:
    if not content:
        return None
    return tag(
        f"div.part.{word.lower()}",
        tag("span.word", word),
        tag("div.content", content),
        tag(f"span.by.{author}", f"by the {author}"),
    )


def _action(step: Step, places: Sequence[Place]) -> Child:
    if step.tool is None:
        # What is being written may be JSON, so it shows only among the raw text.
        return step.draft and [tag("i", "writing it out…"), _when_raw(tag("pre", step.draft))]
    # Whoever is asked for permission must see what each input is.
    named = len(step.arguments) > 1 or step.status in ("asking", "denied") or step.allowed
    inputs = [
        tag(
            "code.input",
            f"{name.replace('_', ' ')}: " if named else None,
            traced_input(plain(value), places),
        )
        for name, value in step.arguments.items()
    ]
    aside = step.working_prompt and tag("p.aside", wording.BLANK_PAGE)
    return [tag("span.tool", wording.appearance_of(step.tool).name), inputs, aside]


def _request(step: Pending, context: StepContext) -> Markup:
    tool = wording.appearance_of(step.tool).name
    said = f"If you allow it, {tool} runs with the inputs above, and may change something."
    choices = [
        button(label, do, data_step=context.index) for label, do in _CHOICES if context.editable
    ]
    does = context.tool_does and tag("span.does", f"{tool}: {context.tool_does}")
    return tag("div.request", tag("p", tag("b", "This has not been done. "), said, does), choices)


def _observation(step: Step, context: StepContext) -> Child:
    if step.observation is None:
        return None
    if step.status == "done":
        result = lay_out(step.observation)
        text = anchored(Place(context.turn, context.index, result.text), result.parts)
    elif step.observation_by == "app":
        # The rest reminds the model of its format, which may be JSON.
        text = join([step.observation.partition("\n")[0]])
    else:
        error = wording.error_line(step.observation)
        text = anchored(Place(context.turn, context.index, error, failed=True))
    is_code = step.tool and wording.appearance_of(step.tool).gives_code
    long = len(step.observation) > 300 or step.observation.count("\n") > 7
    scrolls = long or "<table>" in text
    sources = [
        tag("li", tag("a", each.title, href=each.url, target="_blank", rel="noopener noreferrer"))
        if each.url
        else tag("li", each.title)
        for each in step.sources
    ]
    return [
        tag(
            "div.result.code" if is_code else "div.result",
            text if step.observation else tag("i", "nothing"),
            tabindex=0 if scrolls else None,
        ),
        tag("p.aside", "The model was shown only the start and end of this.")
        if step.clipped
        else None,
        sources and tag("ul.sources", sources, aria_label="Sources"),
        map(picture, step.pictures),
    ]


def _odds(step: Step) -> Markup | None:
    if not step.odds:
        return None
    choices = [
        tag(
            "span.choice",
            tag("span.bar", tag("span", style=f"width:{share:.0%}")),
            f"{wording.appearance_of(tool).name if tool else 'Answer now'} {share:.0%}",
        )
        for tool, share in sorted(step.odds.items(), key=lambda choice: -choice[1])
        if share >= _LEAST_ODDS_SHOWN
    ]
    return tag("p.odds", tag("span", "How likely each choice was"), choices)


def _when_raw(*content: Child) -> Markup:
    """The script fills this from its template when the visitor asks for raw text."""
    return tag("div.raw", tag("template", content))


def _raw(step: Step) -> Markup:
    figures = (
        f"{wording.count(step.tokens, 'token')} written in {step.model_seconds:.2f} s"
        f" · tool {step.tool_seconds:.2f} s · scratchpad {step.scratchpad_tokens:,} tokens"
    )
    return _when_raw(
        _part("Reasoned", "model", step.reasoning and tag("pre", step.reasoning)),
        _part("Wrote", "model", step.text and tag("pre", step.text)),
        _part("Read", step.observation_by, step.observation and tag("pre", step.observation)),
        tag("p.aside", figures),
    )


def _step_buttons(step: Step, context: StepContext) -> Markup:
    what_if = None
    if context.editable:
        arguments = {
            name: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            for name, value in step.arguments.items()
        }
        shown = {"tool": step.tool, "arguments": arguments, "observation": step.observation}
        what_if = button("What if…", "what_if", data_step=context.index, data_was=json.dumps(shown))
    prompt = [
        button("What the model saw", "prompt", data_step=context.index),
        tag("template.prompt", tag("div", wording.prompts_of(step))),
    ]
    return tag("div.step-buttons", what_if, prompt if context.with_prompt else None)
