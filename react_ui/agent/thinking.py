"""One turn of the model: stream what it writes, then read it into a Step."""

import time
from collections.abc import Generator, Mapping
from contextlib import closing
from dataclasses import replace
from typing import Literal

from react_ui.agent.second_look import contradicted_result
from react_ui.agent.working import working_due, write_working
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

_CIRCLES_BEFORE_ANSWERING = 2
_NEARLY_ALL = 0.8
_FEWEST_REPLY_TOKENS = 32
_FIELDS: dict[Literal["thought", "action", "answer"], str] = {
    "thought": "thought",
    "action": "draft",
    "answer": "answer",
}


def think(
    run: Run, pad: Scratchpad, model: Model, tools: Mapping[str, Tool]
) -> Generator[Event, None, None]:
    started = time.perf_counter()
    must_answer = _out_of_steps(run) or _stuck(run, pad)
    messages = pad.messages(run, must_answer)
    prompt = model.render(messages)
    max_tokens = min(pad.reply_tokens, model.context_tokens - model.count_tokens(prompt))
    if max_tokens < _FEWEST_REPLY_TOKENS:
        raise ModelError(
            f"This is too long for the model, which can hold {model.context_tokens:,} tokens."
            " Shorten the question, or attach the long part as a file."
        )
    settings, dialect = run.settings, DIALECTS[run.settings.dialect]
    allowed = [] if must_answer else _worth_trying(run, tools)
    request = replace(
        request_for(run, messages, max_tokens),
        grammar=turn_grammar(dialect, allowed) if settings.constrain and tools else None,
        stop=(f"\n{OBSERVATION_LABEL}",) if tools else (),
        choices=(ANSWER_LABEL, *map(dialect.opening, allowed)) if allowed else (),
    )
    run = run.but(steps=(*run.steps, Step(prompt=prompt, must_answer=must_answer)))
    yield Waiting(run, "model")

    text, tokens, cut_off = "", 0, False
    with closing(model.generate(request)) as chunks:
        for chunk in chunks:
            text, tokens, cut_off = text + chunk.text, tokens + chunk.tokens, chunk.cut_off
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
        model_seconds=time.perf_counter() - started,
    )
    if isinstance(reading, Answer) and reading.text != streamed:
        yield Wrote(run, "answer", reading.text.removeprefix(streamed))
    chosen = tools[reading.tool] if isinstance(reading, Action) and not must_answer else None
    if chosen and chosen.reads_working and working_due(run):
        run = yield from write_working(run, pad, model)
    yield _conclude(run, reading, pad)


def _conclude(run: Run, reading: Action | Answer | Retry, pad: Scratchpad) -> Event:
    if isinstance(reading, Answer):
        if (result := contradicted_result(run, reading.text)) is not None:
            doubted = run.with_last(status="doubted", observation_by="app")
            return observed(doubted, words.second_look(result), pad)
        limited = _out_of_steps(run.but(steps=run.steps[:-1]))
        run = run.with_last(status="answered", scratchpad_tokens=pad.tokens(run))
        return Finished(
            run.but(outcome="step_limit" if limited else "answered", answer=reading.text)
        )
    refused = run.with_last(status="malformed", observation_by="app")
    if run.steps[-1].must_answer:
        refused = refused.with_last(observation=words.NO_STEPS_LEFT)
        return Finished(refused.but(outcome="step_limit", answer=NO_ANSWER))
    if isinstance(reading, Retry):
        reminder = words.format_reminder(DIALECTS[run.settings.dialect])
        return observed(refused, f"{reading.problem}\n{reminder}", pad)
    return Decided(run.with_last(status="ready", tool=reading.tool, arguments=reading.arguments))


def observed(run: Run, observation: str, pad: Scratchpad) -> Observed:
    observation = whole_characters(observation)
    clipped = pad.clip(observation, pad.observation_tokens)
    run = run.with_last(observation=clipped, clipped=clipped != observation)
    return Observed(run.with_last(scratchpad_tokens=pad.tokens(run)))


def _worth_trying(run: Run, tools: Mapping[str, Tool]) -> list[Tool]:
    """There is one blank page. A small model that wasted it would only ask for it again."""
    used = any(step.working_prompt for step in run.steps)
    return [tool for tool in tools.values() if not (used and tool.reads_working)]


def _out_of_steps(run: Run) -> bool:
    used = sum(step.status not in ("repeated", "doubted") for step in run.steps)
    return used >= run.settings.max_iterations


def _stuck(run: Run, pad: Scratchpad) -> bool:
    """It repeats its call, or writes until it is cut off or closed, and no reply has helped."""
    circling = [
        step.status == "repeated"
        or (step.observation or "").startswith(words.CUT_OFF)
        or (step.status == "tool_error" and step.tokens > _NEARLY_ALL * pad.reply_tokens)
        for step in run.steps[-_CIRCLES_BEFORE_ANSWERING:]
    ]
    return sum(circling) == _CIRCLES_BEFORE_ANSWERING
