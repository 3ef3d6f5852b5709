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
from react_ui.step import Pending, Refused, Returned
from react_ui.tools.builtin import every_built_in
from react_ui.tools.calling import call_tool
from react_ui.tools.tool import Tool, ToolContext, ToolResult

MAX_RESULT_CHARACTERS = 200_000


def act(
    pending: Pending,
    run: Run,
    history: Sequence[Run],
    pad: Scratchpad,
    tools: Mapping[str, Tool],
    allow: bool | None,
) -> Generator[Event, None, None]:
    """`allow` is what the user said of this action, if they were asked."""
    tool = tools.get(pending.tool)
    if not tool:  # a visitor's edit, or a loaded run whose file is gone
        why = f"{pending.tool} is not on offer. Use: {', '.join(tools)}."
        yield observed(run, Refused(**pending.action, status="malformed", observation=why), pad)
        return
    if twin := _same_call(pending, run.steps[:-1]):
        why = words.repeated(pad.shown(twin.observation or ""))
        yield observed(run, Refused(**pending.action, status="repeated", observation=why), pad)
        return
    if tool.changes_things:
        if allow is None:
            yield Asking(run.with_last(state=pending.but(status="asking")))
            return
        if not allow:
            denied = Refused(**pending.action, status="denied", observation=words.DENIED)
            yield observed(run, denied, pad)
            return
        run, pending = run.allowed(), pending.but(allowed=True)

    started = time.perf_counter()
    conversation = [*history, run]
    typed = map(str, pending.arguments.values()) if pending.action_by == "visitor" else ()
    context = ToolContext(
        questions=(*(each.question for each in conversation), *typed),
        steps=tuple(earlier for each in conversation for earlier in each.steps)[:-1],
        time_zone=run.settings.time_zone,
        files=open_files(conversation),
        tools_give={name: each.gives for name, each in {**every_built_in(), **tools}.items()},
    )
    result = ToolResult("")
    with closing(call_tool(tool, pending.arguments, context)) as progress:
        for reply in progress:
            if reply is None:
                yield Waiting(run, "tool")
            else:
                result = reply
    text = result.text
    if (beyond := len(text) - MAX_RESULT_CHARACTERS) > 0:
        text = f"{text[:MAX_RESULT_CHARACTERS]}\n[... {beyond:,} more characters were not kept ...]"
    returned = Returned(
        **pending.action,
        status="tool_error" if result.failed else "done",
        observation=text,
        sources=result.sources,
        pictures=result.pictures,
        memory=Unsaved(result.memory),
        tool_seconds=time.perf_counter() - started,
    )
    yield observed(run, returned, pad)


def _same_call(pending: Pending, earlier: Sequence[Step]) -> Step | None:
    if pending.action_by == "visitor":
        return None
    for other in reversed(earlier):
        same = (other.tool, other.arguments) == (pending.tool, pending.arguments)
        if same and other.status in ("done", "tool_error", "denied"):
            return other
        if other.status == "done" and (other.allowed or other.memory.value is not None):
            return None  # things may have changed since, and the result with them
    return None
