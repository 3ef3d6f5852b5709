"""Carries out the last step's action."""

import time
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing

from react_ui.agent.conversation import open_files
from react_ui.agent.thinking import observed
from react_ui.events import Asking, Event, Waiting
from react_ui.prompt import words
from react_ui.prompt.scratchpad import Scratchpad
from react_ui.run import Run, Step, Unsaved
from react_ui.tools.calling import call_tool
from react_ui.tools.tool import Tool, ToolContext, ToolResult

MAX_RESULT_CHARACTERS = 200_000


def act(
    run: Run,
    history: Sequence[Run],
    pad: Scratchpad,
    tools: Mapping[str, Tool],
    allow: bool | None,
) -> Generator[Event, None, None]:
    """`allow` is what the user said of this action, if they were asked."""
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
    if tool.changes_things:
        if allow is None:
            yield Asking(run.with_last(status="asking"))
            return
        if not allow:
            denied = run.with_last(status="denied", observation_by="app")
            yield observed(denied, words.DENIED, pad)
            return
        run = run.with_last(status="ready", allowed=True)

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


def _same_call(step: Step, earlier: Sequence[Step]) -> Step | None:
    if step.action_by == "visitor":
        return None
    for other in reversed(earlier):
        same = (other.tool, other.arguments) == (step.tool, step.arguments)
        if same and other.status in ("done", "tool_error", "denied"):
            return other
        if other.status == "done" and (other.allowed or other.memory.value is not None):
            return None  # things may have changed since, and the result with them
    return None
