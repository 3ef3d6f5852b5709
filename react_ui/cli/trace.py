"""Shows a run in a terminal as it streams."""

import re
from collections.abc import Generator
from contextlib import closing
from typing import TextIO

from react_ui.events import Decided, Event, Finished, Observed, Summarised, Wrote
from react_ui.explain.wording import CAUTIONS
from react_ui.prompt.scratchpad import summary_line
from react_ui.run import Run

# A model, file or web page must not be able to drive the terminal.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    return _CONTROL.sub("", text)


def show_trace(events: Generator[Event, None, None], out: TextIO) -> Run:
    """Ctrl-C ends the run as stopped, with its steps kept."""
    run, thinking = Run(question=""), False

    def write(text: str) -> None:
        print(printable(text), end="", file=out, flush=True)

    try:
        with closing(events):
            for event in events:
                run = event.run
                if isinstance(event, Wrote) and event.part == "thought":
                    write(event.text if thinking else f"Thought: {event.text}")
                    thinking = True
                elif isinstance(event, Decided | Observed | Summarised | Finished):
                    write("\n" * thinking + _lines(event))
                    thinking = False
    except KeyboardInterrupt:
        run = run.stopped()
        write("\n" + _lines(Finished(run)))
    return run


def _lines(event: Decided | Observed | Summarised | Finished) -> str:
    run = event.run
    if isinstance(event, Finished):
        stopped = "Stopped." if run.outcome == "stopped" else ""
        endings = [run.error, stopped, *(CAUTIONS[caution] for caution in run.cautions)]
        return "".join(f"{ending}\n" for ending in endings if ending)
    if isinstance(event, Summarised):
        return f"{summary_line(run)}\n"
    step = run.steps[-1]
    if isinstance(event, Decided):
        given = ", ".join(map(str, step.arguments.values()))
        return (
            f"Action: {step.tool}\n{given}\n"
            if "\n" in given
            else f"Action: {step.tool}({given})\n"
        )
    label = "Note from the app" if step.observation_by == "app" else "Observation"
    return f"{label}: {step.observation}\n"
