"""The model works a story problem on a blank page, with no tools or examples in view.

It reasons best in its own style, and beside examples it copies their shape instead.
"""

import time
from collections.abc import Generator
from contextlib import closing

from react_ui.events import Event, Waiting, Wrote
from react_ui.models.protocol import Model
from react_ui.prompt.scratchpad import Scratchpad, request_for
from react_ui.run import Run
from react_ui.tools.maths.latex import plain_maths, settled
from react_ui.tools.maths.sums import sums_in

_MOST_TOKENS = 640


def working_due(run: Run) -> bool:
    """A blank page would hide earlier results, and a second one would say what the first did."""
    *earlier, step = run.steps
    fresh = not any(each.status == "done" or each.working_prompt for each in earlier)
    return fresh and not any(sums_in(plain_maths(step.thought)))


def write_working(run: Run, pad: Scratchpad, model: Model) -> Generator[Event, None, Run]:
    """Adds what the model writes to the last step's thought."""
    started, step = time.perf_counter(), run.steps[-1]
    messages = pad.blank_page(run)
    run = run.with_last(working_prompt=model.render(messages))
    request = request_for(run, messages, min(_MOST_TOKENS, pad.reply_tokens))
    text, tokens, cut_off, shown = "", step.tokens, False, step.thought

    def thought_with(working: str) -> str:
        return f"{step.thought}\n{plain_maths(working)}".strip()

    with closing(model.generate(request)) as chunks:
        for chunk in chunks:
            text, tokens, cut_off = text + chunk.text, tokens + chunk.tokens, chunk.cut_off
            thought = thought_with(settled(text))
            if len(thought) > len(shown):
                run = run.with_last(thought=thought, tokens=tokens)
                yield Wrote(run, "thought", thought[len(shown) :])
                shown = thought
            else:
                yield Waiting(run, "model", chunk.place)
    run = run.with_last(
        # A line that was cut off may end in half a number.
        thought=thought_with(text.rpartition("\n")[0] if cut_off else text),
        text=f"{step.text}\n\n{text.strip()}",
        tokens=tokens,
        model_seconds=step.model_seconds + time.perf_counter() - started,
    )
    if rest := run.steps[-1].thought[len(shown) :]:
        yield Wrote(run, "thought", rest)
    return run
