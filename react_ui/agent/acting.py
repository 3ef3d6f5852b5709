"""Carries out the last step's action."""

import time
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing

from react_ui.agent.thinking import observed
from react_ui.events import Event, Waiting
from react_ui.prompt import words
from react_ui.prompt.scratchpad import Scratchpad
from react_ui.run import Attachment, Run, Step, Unsaved
from react_ui.tools.calling import call_tool
from react_ui.tools.tool import Tool, ToolContext, ToolResult

MAX_RESULT_CHARACTERS = 200_000


def act(
    run: Run, history: Sequence[Run], pad: Scratchpad, tools: Mapping[str, Tool]
) -> Generator[Event, None, None]:
    step = run.steps[-1]
    tool = tools.get(step.tool or "")
    if not tool:  # a visitor's edit, or a loaded run whose file is gone
        refused = run.with_last(status="malformed", observation_by="app")
        yield observed(refused, f"{step.tool} is not on offer. Use: {', '.join(tools)}.", pad)
        return
    if twin := _same_call(step, run.steps[:-1]):
        repeated = run.with_last(status="repeated", observation_by="app")
        yield observed(repeated, words.repeated(pad.shown(twin.observation or "")), pad)
        return

    started = time.perf_counter()
    conversation = [*history, run]
    typed = map(str, step.arguments.values()) if step.action_by == "visitor" else ()
    context = ToolContext(
        questions=(*(each.question for each in conversation), *typed),
        steps=tuple(earlier for each in conversation for earlier in each.steps)[:-1],
        time_zone=run.settings.time_zone,
        files=open_files(conversation),
    )
    result = ToolResult("")
    with closing(call_tool(tool, step.arguments, context)) as progress:
        for reply in progress:
            if reply is None:
                yield Waiting(run, "tool")
            else:
                result = reply
    run = run.with_last(
        status="tool_error" if result.failed else "done",
        sources=result.sources,
        pictures=result.pictures,
        memory=Unsaved(result.memory),
        tool_seconds=time.perf_counter() - started,
    )
    text = result.text
    if (beyond := len(text) - MAX_RESULT_CHARACTERS) > 0:
        text = f"{text[:MAX_RESULT_CHARACTERS]}\n[... {beyond:,} more characters were not kept ...]"
    yield observed(run, text, pad)


def open_files(conversation: Sequence[Run]) -> tuple[Attachment, ...]:
    """A run loaded from JSON names its files but does not hold them."""
    return tuple(
        file for run in conversation for file in run.files if file.content.value is not None
    )


def _same_call(step: Step, earlier: Sequence[Step]) -> Step | None:
    if step.action_by == "visitor":
        return None
    for other in reversed(earlier):
        same = (other.tool, other.arguments) == (step.tool, step.arguments)
        if same and other.status in ("done", "tool_error"):
            return other
        if other.status == "done" and other.memory.value is not None:
            return None  # variables may have changed since, and the result with them
    return None
