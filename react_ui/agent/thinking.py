"""One turn of the model: stream what it writes, then read it into a Step."""

import time
from collections.abc import Generator, Mapping
from contextlib import closing
from dataclasses import replace
from typing import Literal

from react_ui.agent.reply import Reply
from react_ui.dialects.reader import Action, Answer, Retry
from react_ui.dialects.reader.native import read_call
from react_ui.errors import ModelError
from react_ui.events import Decided, Event, Finished, Observed, Waiting, Wrote
from react_ui.models.chat import write_call
from react_ui.models.protocol import Model, Request
from react_ui.prompt import words
from react_ui.prompt.scratchpad import Scratchpad, request_for
from react_ui.run import NO_ANSWER, Run, Step
from react_ui.settings import Settings, whole_characters
from react_ui.step import Answered, Pending, Refused, Returned, Unusable, Writing
from react_ui.tools.tool import Tool

_FEWEST_REPLY_TOKENS = 32
_REPEATED_CHARACTERS = 240
# A preview reads the whole text, so a long one waits until it has grown by this share.
_GROWTH_BETWEEN_PREVIEWS = 0.01
_Part = Literal["thought", "action", "answer"]


def think(
    run: Run, pad: Scratchpad, model: Model, tools: Mapping[str, Tool]
) -> Generator[Event, None, None]:
    started = time.perf_counter()
    force = run.reason_to_end()
    messages = pad.messages(run, must_answer=force is not None)
    prompt = model.render(messages)
    room = model.context_tokens - model.count_tokens(prompt)
    if room < _FEWEST_REPLY_TOKENS:
        raise ModelError(
            f"This is too long for the model, which can hold {model.context_tokens:,} tokens."
            " Shorten the question, or attach the long part as a file.",
            "too_long",
        )
    reasoning_tokens = min(pad.reasoning_tokens, room // 2)
    request = request_for(run, messages, min(pad.reply_tokens, room - reasoning_tokens))
    request = replace(request, reasoning_tokens=reasoning_tokens)
    request = pad.dialect.guided(request, force is not None, run.settings.constrain)
    run = run.but(steps=(*run.steps, Step(prompt=prompt, must_answer=force is not None)))
    yield Waiting(run, "model")

    reply = Reply()
    run = yield from _stream(run, pad, model, request, tools, reply)
    if not reply.text and not reply.calls:  # asked again, it would do the same
        raise _no_reply(reply)
    reading = (
        read_call(reply.text, reply.calls[0], tools)
        if reply.calls
        else pad.dialect.read(reply.text)
    )
    if reply.cut_off and not isinstance(reading, Answer):
        reading = Retry(reading.thought, words.CUT_OFF, reading.end)
    if len(reply.calls) > 1 or pad.dialect.has_more_calls(reply.text):
        reply.notices += ("calls_left_out",)
    streamed = run.steps[-1]
    run = run.with_last(
        reasoning=reply.reasoning,
        text="\n".join(
            [reply.text[: reading.end].strip(), *map(write_call, reply.calls[:1])]
        ).strip(),
        thought=reply.thought(reading.thought),
        state=Writing(answer=reading.text if isinstance(reading, Answer) else None),
        tokens=reply.tokens,
        cut_off=reply.cut_off,
        notices=reply.notices,
        model_seconds=time.perf_counter() - started,
    )
    thought = run.steps[-1].thought
    if thought != streamed.thought and thought.startswith(streamed.thought):
        yield Wrote(run, "thought", thought.removeprefix(streamed.thought))
    if isinstance(reading, Answer) and reading.text != streamed.answer:
        yield Wrote(run, "answer", reading.text.removeprefix(streamed.answer or ""))
    if isinstance(reading, Answer):
        run = run.with_last(state=Answered(answer=reading.text), scratchpad_tokens=pad.tokens(run))
        outcome = force or ("cut_off" if reply.cut_off else "answered")
        yield Finished(run.but(outcome=outcome, answer=reading.text))
    elif force:
        run = run.with_last(state=Unusable(observation=words.NO_STEPS_LEFT))
        yield Finished(run.but(outcome=force, answer=NO_ANSWER))
    elif isinstance(reading, Action):
        ready = Pending(status="ready", tool=reading.tool, arguments=reading.arguments)
        yield Decided(run.with_last(state=ready))
    else:
        what_to_fix = f"{reading.problem}\n{pad.dialect.format_reminder}"
        yield observed(run, Unusable(observation=what_to_fix), pad)


def _stream(
    run: Run,
    pad: Scratchpad,
    model: Model,
    request: Request,
    tools: Mapping[str, Tool],
    reply: Reply,
) -> Generator[Event, None, Run]:
    """Fills `reply`, and the last step as far as it can be shown, until the turn is over."""
    shown, previewed = pad.dialect.preview(""), 0
    with closing(model.generate(request)) as chunks:
        for chunk in chunks:
            reply.add(chunk)
            if circle := tools and _end_of_circle(reply.text, len(chunk.text), pad):
                reply.text = reply.text[:circle]
            if chunk.odds:
                run = run.with_last(odds=dict(zip([None, *tools], chunk.odds, strict=True)))
            grown = abs(len(reply.text) - previewed) > previewed * _GROWTH_BETWEEN_PREVIEWS
            if grown or circle or reply.cut_off:
                shown, previewed = pad.dialect.preview(reply.text), len(reply.text)
            before, parts = run, replace(shown, thought=reply.thought(shown.thought))
            for part, old in _parts_of(run.steps[-1]).items():
                new = getattr(parts, part)
                # An ending that now looks like half a label was already shown, and stays.
                if new != old and not (new and old.startswith(new)):
                    run = _with_parts(run, _parts_of(run.steps[-1]) | {part: new}, reply)
                    yield Wrote(run, part, new.removeprefix(old))
            if run is before:
                yield Waiting(run, "model", chunk.place)
            if shown.over or circle:
                reply.cut_off = not shown.over  # or else only what ran on past the turn was cut
                break
    return run


def _parts_of(step: Step) -> dict[_Part, str]:
    return {"thought": step.thought, "action": step.draft, "answer": step.answer or ""}


def _with_parts(run: Run, parts: Mapping[_Part, str], reply: Reply) -> Run:
    return run.with_last(
        state=Writing(draft=parts["action"], answer=parts["answer"] or None),
        thought=parts["thought"],
        reasoning=reply.reasoning,
        tokens=reply.tokens,
    )


def _no_reply(reply: Reply) -> ModelError:
    limit = f"Raise the {Settings.model_fields['reasoning_tokens'].title} (reasoning_tokens)"
    if reply.cut_off:
        return ModelError(
            f"The model used all of its tokens on reasoning, and never replied. {limit}.",
            "reasoning_too_long",
        )
    if reply.reasoning:
        return ModelError(
            "The model reasoned, and then stopped with no reply. Try again, or another dialect.",
            "only_reasoning",
        )
    return ModelError(
        "The model's reply was empty. Try again, or check that it is a chat model.", "empty_reply"
    )


def _end_of_circle(text: str, new: int, pad: Scratchpad) -> int | None:
    """Where, in the last `new` characters, the thought has come round to repeating itself.

    At temperature 0 it would go on until its tokens ran out. Each character is tried, so that the
    cut does not depend on how the text was divided into chunks.
    """
    for end in range(max(len(text) - new + 1, 2 * _REPEATED_CHARACTERS), len(text) + 1):
        start = end - _REPEATED_CHARACTERS
        if text.find(text[start:end], 0, start) >= 0:
            shown = pad.dialect.preview(text[:end])
            return None if shown.action or shown.answer else end
    return None


def observed(run: Run, state: Returned | Refused | Unusable, pad: Scratchpad) -> Observed:
    text = whole_characters(state.observation)
    run = run.with_last(state=state.but(observation=text, clipped=pad.shown(text) != text))
    return Observed(run.with_last(scratchpad_tokens=pad.tokens(run)))
