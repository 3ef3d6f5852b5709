"""Shortens a scratchpad that has outgrown its limit."""

import time
from collections.abc import Callable, Generator, Sequence
from contextlib import closing

from react_ui.agent.reply import Reply
from react_ui.events import Event, Summarised, Waiting
from react_ui.models.protocol import THINK_CLOSE, Model, Request
from react_ui.prompt.scratchpad import Scratchpad
from react_ui.run import Run, Step, Summary

Summarizer = Callable[[str], str]

_SHORT_RESULT_CHARACTERS = 200
_SHORT_INPUT_CHARACTERS = 60
_FEWEST_TOKENS, _MOST_TOKENS = 32, 160


def summary_due(run: Run, pad: Scratchpad, model: Model) -> bool:
    latest = len(run.steps) - 1
    if latest < 0 or (run.summaries and run.summaries[-1].replaces == latest):
        return False
    # Before a first action there is only its thought, and a short one cannot be shortened.
    if latest == 0 and model.count_tokens(run.steps[0].remark) <= _FEWEST_TOKENS:
        return False
    return pad.tokens(run) > pad.limit


def summarise(
    run: Run, pad: Scratchpad, model: Model, summarizer: Summarizer | None
) -> Generator[Event, None, None]:
    started = time.perf_counter()
    yield Waiting(run, "summary")
    notes, by_model = pad.notes(run), False
    if summarizer:
        text = pad.clip(summarizer(notes), pad.room // 4)
    else:
        max_tokens = min(max(pad.limit // 4, _FEWEST_TOKENS), _MOST_TOKENS)
        reply, text, by_model = Reply(), "", True
        with closing(model.generate(Request(pad.summary_messages(run), max_tokens))) as chunks:
            for chunk in chunks:
                reply.add(chunk)
                shown = pad.dialect.preview(reply.text.rpartition(THINK_CLOSE)[2] + "\n")
                text = shown.thought or shown.answer or ""
                if shown.action or (shown.thought and shown.answer):  # it has gone on to a step
                    break
                yield Waiting(run, "summary", chunk.place)
        if not text:  # a model that cannot stop reasoning may never get to its reply
            text, by_model = pad.clip(notes, max_tokens), False
        elif reply.cut_off:  # half a sentence may end in half a number
            text = text[: max(text.rfind(end) for end in (". ", "。", "\n")) + 1]
    summary = Summary(
        replaces=len(run.steps) - 1,
        text=text.strip(),
        kept=_short_results(run.steps[:-1], model, pad.room // 3),
        by="model" if by_model else "app",
        tokens_before=pad.tokens(run),
        tokens_after=0,
        seconds=time.perf_counter() - started,
    )
    after = pad.tokens(run.but(summaries=(summary,)))
    yield Summarised(run.but(summaries=(*run.summaries, summary.but(tokens_after=after))))


def _short_results(steps: Sequence[Step], model: Model, budget: int) -> str:
    """Copied by the app, because a summariser may drop or garble a number."""
    results = []
    for step in steps:
        result = step.observation or ""
        if step.status == "done" and len(result) <= _SHORT_RESULT_CHARACTERS:
            given = ", ".join(map(str, step.arguments.values()))
            short = len(given) <= _SHORT_INPUT_CHARACTERS and "\n" not in given
            results.append(f"{step.tool}({given if short else '...'}) gave {result}")
    while model.count_tokens("; ".join(results)) > budget and results:
        del results[0]
    return f"Results: {'; '.join(results)}" if results else ""
