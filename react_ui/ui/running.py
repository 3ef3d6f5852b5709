"""Carries out a command, and paces what the browser hears of it."""

import threading
import time
from collections.abc import Generator
from contextlib import closing

from react_ui.agent.conversation import new_run
from react_ui.events import Asking, Decided, Event, Observed, Waiting
from react_ui.explain.wording import appearance_of
from react_ui.settings import Settings
from react_ui.step import Pending, Writing
from react_ui.ui.commands import Command, GoOn, Typing, begin
from react_ui.ui.conversations import Conversation
from react_ui.ui.limits import RunQueue
from react_ui.ui.listed_models import ListedModels
from react_ui.ui.together import together
from react_ui.ui.updates import PageMessage, Updates

_SECONDS_BETWEEN_UPDATES = 0.25
_MOST_UPDATES_A_SECOND = 100  # over all visitors
_QUIET_SECONDS = 0.5  # Gradio notices a closed tab only at an update, so one is sent anyway


class Throttle:
    """An update costs time that the model could use, so a full queue gets them less often."""

    def __init__(self, queue: RunQueue) -> None:
        self._queue = queue
        self._last = 0.0

    def due(self, news: bool) -> bool:
        wait = _SECONDS_BETWEEN_UPDATES if news else _QUIET_SECONDS
        wait = max(wait, self._queue.running / _MOST_UPDATES_A_SECOND)
        return time.monotonic() - self._last >= wait

    def sent(self) -> None:
        self._last = time.monotonic()


def carry_out(
    command: Command,
    conversation: Conversation,
    settings: Settings,
    models: ListedModels,
    queue: RunQueue,
) -> Generator[PageMessage, None, None]:
    """A run that waits for its visitor ends the command, so it holds no model and no place."""
    with queue.admit(conversation.key, share=1), conversation.working:
        stop = conversation.stop = threading.Event()
        updates, throttle = Updates(conversation), Throttle(queue)
        entry = begin(command, conversation, settings, models)
        history = conversation.history(entry)
        allow = command.allow if isinstance(command, GoOn) else None
        streams = [models.events(run, history, stop, allow) for run in entry.runs]
        loader = models.loader(entry.run.model)
        pause = command.pause and entry.kind in ("asked", "opened", "retry")

        def news() -> PageMessage:
            throttle.sent()
            return updates.message() | {"working": entry.id, "state": entry.state}

        if allow:  # from now on it may have been done, whatever becomes of this server
            entry.runs = [entry.run.allowed()]
        entry.activity, waits = "Starting…", False
        try:
            yield news()
            with closing(together(streams, (loader or models.main).replies_at_once)) as events:
                for number, event in events:
                    entry.runs[number], entry.activity = event.run, _activity(event, models)
                    if isinstance(event, Asking) and entry.kind == "five_times":
                        entry.runs[number] = event.run.stopped()
                    elif isinstance(event, Asking) or (pause and isinstance(event, Decided)):
                        waits = not stop.is_set()
                        break
                    # An action is shown before its tool runs, so a closed tab has time to tell.
                    urgent = isinstance(event, Decided | Observed)
                    if urgent or throttle.due(updates.has_news(entry)):
                        yield news()
        finally:
            conversation.finish(entry, waits)
        last = news()
    yield last


def read_ahead(
    command: Typing,
    conversation: Conversation,
    settings: Settings,
    models: ListedModels,
    queue: RunQueue,
) -> None:
    """While the visitor types, the model reads their tools, earlier turns and new files."""
    conversation.reading_ahead.set()
    stop = conversation.reading_ahead = threading.Event()
    history = conversation.history()
    run = new_run("", settings, list(conversation.unsent.values()), history)
    loader = models.loader(models.chosen(command.model))
    if loader and not conversation.working.locked():
        with queue.admit(f"ahead:{conversation.key}", share=2):  # the last may not have left yet
            loader.read_ahead(run, history, stop)


def _activity(event: Event, models: ListedModels) -> str:
    if not (loader := models.loader(event.run.model)):
        return "Waiting for another model to finish, so that there is room for this one…"
    if loader.loading:
        return "Waiting for the model to load…"
    if isinstance(event, Waiting) and event.place:
        return f"Waiting for the model: you are number {event.place} in line."
    if isinstance(event, Waiting) and event.on == "summary":
        return "Summarising earlier steps…"
    run = event.run
    match run.last_state:
        case Pending(status="ready", tool=tool):
            return f"Using {appearance_of(tool).name}…"
        case Writing() if run.steps[-1].tokens or run.steps[-1].thought:
            return "Thinking…"
    read_before = run.without_unfinished_turn().steps
    return "Reading the result…" if read_before else "Reading its instructions and the question…"
