"""One turn of the model: stream what it writes, then read it into a Step."""

import time
from collections.abc import Generator, Mapping
from contextlib import closing
from dataclasses import replace
from typing import Literal

from react_ui.dialects.formats import DIALECTS
from react_ui.dialects.reader import Action, Answer, Retry, preview, read
from react_ui.dialects.turn import ANSWER_LABEL, OBSERVATION_LABEL, turn_grammar
from react_ui.errors import ModelError
from react_ui.events import Decided, Event, Finished, Observed, Waiting, Wrote
from react_ui.models.protocol import Model
from react_ui.prompt import words
from react_ui.prompt.scratchpad import Scratchpad, request_for
from react_ui.run import NO_ANSWER, Run, Step
from react_ui.settings import whole_characters
from react_ui.tools.tool import Tool

_FEWEST_REPLY_TOKENS = 32
_REPEATED_CHARACTERS = 240
_FIELDS: dict[Literal["thought", "action", "answer"], str] = {
    "thought": "thought",
    "action": "draft",
    "answer": "answer",
}


def think(
    run: Run, pad: Scratchpad, model: Model, tools: Mapping[str, Tool]
) -> Generator[Event, None, None]:
    started = time.perf_counter()
    force = run.reason_to_end()
    must_answer = force is not None
    messages = pad.messages(run, must_answer)
    prompt = model.render(messages)
    max_tokens = min(pad.reply_tokens, model.context_tokens - model.count_tokens(prompt))
    if max_tokens < _FEWEST_REPLY_TOKENS:
        raise ModelError(
            f"This is too long for the model, which can hold {model.context_tokens:,} tokens."
            " Shorten the question, or attach the long part as a file."
        )
    settings, dialect = run.settings, DIALECTS[run.settings.dialect]
    allowed = [] if must_answer else list(tools.values())
    request = replace(
        request_for(run, messages, max_tokens),
        grammar=turn_grammar(dialect, allowed) if settings.constrain and tools else None,
        lead_on=f"\n{ANSWER_LABEL}",
        stop=(f"\n{OBSERVATION_LABEL}",) if tools else (),
        choices=(ANSWER_LABEL, *map(dialect.opening, allowed)) if allowed else (),
    )
    run = run.but(steps=(*run.steps, Step(prompt=prompt, must_answer=must_answer)))
    yield Waiting(run, "model")

    text, tokens, cut_off = "", 0, False
    with closing(model.generate(request)) as chunks:
        for chunk in chunks:
            text, tokens, cut_off = text + chunk.text, tokens + chunk.tokens, chunk.cut_off
            if circle := tools and _end_of_circle(text, len(chunk.text)):
                text = text[:circle]
            if chunk.odds:
                names = ["", *(tool.name for tool in allowed)]
                run = run.with_last(odds=dict(zip(names, chunk.odds, strict=True)))
            shown = preview(text)
            if not (tools or shown.answer):  # on its own, the model writes no labels
                shown = replace(shown, thought="", action="", answer=shown.thought)
            before = run
            for part, field in _FIELDS.items():
                old, new = getattr(run.steps[-1], field) or "", getattr(shown, part) or ""
                if new != old:
                    run = run.with_last(**{field: new}, tokens=tokens)
                    yield Wrote(run, part, new.removeprefix(old))
            if run is before:
                yield Waiting(run, "model", chunk.place)
            if shown.over and tools:
                cut_off = False  # only what ran on past the turn
                break
            if circle:
                cut_off = True
                break

    reading = read(text, tools)
    if cut_off and not isinstance(reading, Answer):
        reading = Retry(reading.thought, words.CUT_OFF, reading.end)
    streamed = run.steps[-1].answer or ""
    run = run.with_last(
        text=text[: reading.end].strip(),
        thought=reading.thought,
        draft="",
        answer=reading.text if isinstance(reading, Answer) else None,
        tokens=tokens,
        cut_off=cut_off,
        model_seconds=time.perf_counter() - started,
    )
    if isinstance(reading, Answer) and reading.text != streamed:
        yield Wrote(run, "answer", reading.text.removeprefix(streamed))
    if isinstance(reading, Answer):
        run = run.with_last(status="answered", scratchpad_tokens=pad.tokens(run))
        outcome = force or ("cut_off" if cut_off else "answered")
        yield Finished(run.but(outcome=outcome, answer=reading.text))
    elif force:
        run = run.with_last(
            status="malformed", observation_by="app", observation=words.NO_STEPS_LEFT
        )
        yield Finished(run.but(outcome=force, answer=NO_ANSWER))
    elif isinstance(reading, Action):
        yield Decided(run.with_last(status="ready", tool=reading.tool, arguments=reading.arguments))
    else:
        refused = run.with_last(status="malformed", observation_by="app")
        yield observed(refused, f"{reading.problem}\n{words.format_reminder(dialect)}", pad)


def _end_of_circle(text: str, new: int) -> int | None:
    """Where, in the last `new` characters, the thought has come round to repeating itself.

    At temperature 0 it would go on until its tokens ran out. Each character is tried, so that the
    cut does not depend on how the text was divided into chunks.
    """
    for end in range(max(len(text) - new + 1, 2 * _REPEATED_CHARACTERS), len(text) + 1):
        start = end - _REPEATED_CHARACTERS
        if text.find(text[start:end], 0, start) >= 0:
            shown = preview(text[:end])
            return None if shown.action or shown.answer else end
    return None


def observed(run: Run, observation: str, pad: Scratchpad) -> Observed:
    observation = whole_characters(observation)
    run = run.with_last(observation=observation, clipped=pad.shown(observation) != observation)
    return Observed(run.with_last(scratchpad_tokens=pad.tokens(run)))
