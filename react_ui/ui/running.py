"""Carries out a command, and paces what the browser hears of it."""

import threading
import time
from collections.abc import Generator, Sequence
from contextlib import closing

from react_ui.events import Decided, Event, Waiting
from react_ui.run import Run
from react_ui.settings import Settings
from react_ui.ui.commands import Command, begin
from react_ui.ui.conversations import Conversation, Entry
from react_ui.ui.limits import Room
from react_ui.ui.loader import Loader
from react_ui.ui.screens import Message, Screen, outline
from react_ui.ui.together import together

_SECONDS_BETWEEN_UPDATES = 0.25
_MOST_UPDATES_A_SECOND = 100  # over all visitors
_QUIET_SECONDS = 0.5  # Gradio notices a closed tab only at an update, so one is sent anyway


class Pace:
    """An update costs time that the model could use, so a full room gets them less often."""

    def __init__(self, room: Room) -> None:
        self._room = room
        self._last = 0.0

    def due(self, news: bool) -> bool:
        wait = _SECONDS_BETWEEN_UPDATES if news else _QUIET_SECONDS
        wait = max(wait, self._room.running / _MOST_UPDATES_A_SECOND)
        return time.monotonic() - self._last >= wait

    def sent(self) -> None:
        self._last = time.monotonic()


def carry_out(
    command: Command, conversation: Conversation, settings: Settings, loader: Loader, room: Room
) -> Generator[Message, None, None]:
    with room.seat(conversation.key, share=1), conversation.working:
        stop = conversation.stop = threading.Event()
        paused = [turn for turn in conversation.turns[-1:] if turn.run.outcome is None]
        entry, runs = begin(command, conversation, settings, loader.tools)
        ended = [turn for turn in paused if turn.run.outcome]
        screen, pace = Screen(conversation, entry), Pace(room)
        pause = command.pause and entry.parent is None
        events = _advance(entry, runs, conversation.history(entry), loader, stop, pause)
        with closing(events):
            shown = next(events).run, "Starting…"
            opening = outline(conversation, ended)
            yield opening | {"entries": [*opening["entries"], screen.update(shown[1])]}
            for event in events:
                now = event.run, _activity(event, loader)
                # Before a tool runs, the action is shown and a closed tab has its chance to tell.
                if pace.due(news=now != shown) or isinstance(event, Decided):
                    shown = now
                    yield {"entries": [screen.update(now[1])]}
                    pace.sent()
    yield {"entries": [screen.update()]}


def read_ahead(conversation: Conversation, settings: Settings, loader: Loader, room: Room) -> None:
    """While the visitor types, the model reads their tools, earlier turns and new files."""
    conversation.reading_ahead.set()
    stop = conversation.reading_ahead = threading.Event()
    run = Run(question="", settings=settings, files=tuple(conversation.unsent))
    if not conversation.working.locked():
        with room.seat(f"ahead:{conversation.key}", share=2):  # the last may not have left yet
            loader.read_ahead(run, [turn.run for turn in conversation.turns], stop)


def _advance(
    entry: Entry,
    runs: Sequence[Run],
    history: Sequence[Run],
    loader: Loader,
    stop: threading.Event,
    pause: bool,
) -> Generator[Event, None, None]:
    """Keeps the entry up to date. A pause closes the agent's generator, so nothing is held."""
    paused = False
    streams = [loader.events(run, history, stop) for run in runs]
    entry.runs[:] = runs[: loader.replies_at_once]
    try:
        yield Waiting(entry.run, "model")
        with closing(together(streams, loader.replies_at_once)) as events:
            for number, event in events:
                entry.runs += runs[len(entry.runs) : number + 1]
                entry.runs[number] = event.run
                if paused := pause and isinstance(event, Decided) and not stop.is_set():
                    return
                yield event
                if event.run.outcome in ("stopped", "failed") and all(
                    run.outcome for run in entry.runs
                ):
                    return
    finally:
        if not paused:
            entry.runs[:] = [run.stopped() for run in entry.runs]


def _activity(event: Event, loader: Loader) -> str:
    if loader.loading:
        return "Waiting for the model to load…"
    if isinstance(event, Waiting) and event.place:
        return f"Waiting for the model: you are number {event.place} in line."
    if isinstance(event, Waiting) and event.on == "summary":
        return "Summarising earlier steps…"
    using_tool = event.run.steps and event.run.steps[-1].status == "ready"
    return "Using a tool…" if using_tool else "Thinking…"
