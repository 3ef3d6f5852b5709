"""Decides, outside the page, whether an action that changes things may run."""

import sys
import threading
from collections.abc import Callable, Collection, Generator, Sequence

from react_ui.agent.loop import Agent
from react_ui.events import Event
from react_ui.run import Run, Step


def to_the_end(
    agent: Agent,
    events: Generator[Event, None, None],
    allows: Callable[[Step], bool],
    history: Sequence[Run] = (),
    stop: threading.Event | None = None,
) -> Generator[Event, None, None]:
    """Passes the events on, and resumes the run with what `allows` says each time that it asks."""
    while True:
        try:
            for event in events:
                yield event
        finally:
            events.close()
        if (step := event.run.asking) is None:
            return
        events = agent.resume(event.run, history=history, stop=stop, allow=allows(step))


def ask_on_terminal(allowed: Collection[str], step: Step) -> bool:
    if step.tool in allowed:
        return True
    if not all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr)):
        print(
            f"Denied: {step.tool} changes things, and there is no terminal to ask on."
            f" To let it run unasked, add --allow {step.tool}.",
            file=sys.stderr,
        )
        return False
    # As Python writes them, so that no character of the input can hide or pose as the question.
    print(f"{step.tool} changes things. Its input is {step.arguments!r}.", file=sys.stderr)
    print("Allow it? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
