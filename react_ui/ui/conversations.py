"""Each visitor's runs and files, held in memory under a key that only their tab knows."""

import secrets
import threading
import time
from dataclasses import dataclass, field
from typing import Literal

from react_ui.errors import InputError
from react_ui.explain.numbers import Place
from react_ui.files import release
from react_ui.run import Attachment, Run
from react_ui.ui import limits

Kind = Literal["asked", "opened", "what_if", "five_times", "no_tools"]


@dataclass(eq=False)
class Entry:
    """A turn of the chat, or an experiment on the turn that is its parent."""

    kind: Kind
    runs: list[Run]
    parent: "Entry | None" = None
    id: str = field(default_factory=lambda: secrets.token_hex(6))

    @property
    def run(self) -> Run:
        return self.runs[-1]

    @property
    def turn(self) -> "Entry":
        return self.parent or self


@dataclass(eq=False)
class Conversation:
    key: str = field(default_factory=lambda: secrets.token_urlsafe(24))
    entries: list[Entry] = field(default_factory=list)
    unsent: list[Attachment] = field(default_factory=list)  # they go with the next question
    parsed: dict[Place, Place] = field(default_factory=dict)
    uploaded_bytes: int = 0
    uploading: threading.Lock = field(default_factory=threading.Lock)
    working: threading.Lock = field(default_factory=threading.Lock)
    stop: threading.Event = field(default_factory=threading.Event)
    reading_ahead: threading.Event = field(default_factory=threading.Event)  # set to stop it
    tab: str | None = None  # Gradio's name for the tab that has it open
    expires: float = 0.0

    @property
    def turns(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.parent is None]

    @property
    def files(self) -> list[Attachment]:
        every = [file for turn in self.turns for file in turn.run.files] + self.unsent
        return [file for file in every if file.content.value is not None]

    def entry(self, id: str) -> Entry:
        for entry in self.entries:
            if entry.id == id:
                return entry
        raise InputError("That run is no longer in this conversation.")

    def history(self, entry: Entry) -> list[Run]:
        turns = self.turns
        return [turn.run for turn in turns[: turns.index(entry.turn)]]

    def add(self, entry: Entry) -> Entry:
        if len(self.entries) >= limits.MAX_ENTRIES:
            raise InputError("This conversation is full. Press New chat to start another.")
        if entry.parent is None:  # the chat has moved on from a run that was paused
            for turn in self.turns[-1:]:
                turn.runs = [turn.run.stopped()]
        self.entries.append(entry)
        return entry

    def keep_for(self, seconds: float) -> None:
        self.expires = time.monotonic() + seconds


class Conversations:
    def __init__(self) -> None:
        self._by_key: dict[str, Conversation] = {}

    def __len__(self) -> int:
        return len(self._by_key)

    def start(self) -> Conversation:
        if len(self) >= limits.MAX_CONVERSATIONS:
            # Its tab can bring it back, but for its files.
            idle = (each for each in self._all() if not each.working.locked())
            self.end(min(idle, key=lambda each: (bool(each.files), each.expires)))
        conversation = Conversation()
        conversation.keep_for(limits.IDLE_SECONDS)
        self._by_key[conversation.key] = conversation
        return conversation

    def find(self, key: str) -> Conversation | None:
        if conversation := self._by_key.get(key):
            conversation.keep_for(limits.IDLE_SECONDS)
        return conversation

    def get(self, key: str) -> Conversation:
        if conversation := self.find(key):
            return conversation
        raise InputError("This conversation has ended. Reload the page.")

    def left(self, tab: str | None) -> None:
        for conversation in self._all():
            if conversation.tab == tab:
                conversation.stop.set()
                conversation.keep_for(limits.SECONDS_TO_COME_BACK)

    def end(self, conversation: Conversation) -> None:
        self._by_key.pop(conversation.key, None)
        conversation.stop.set()
        conversation.reading_ahead.set()
        for file in conversation.files:
            release(file)

    def end_expired(self, now: float) -> None:
        for conversation in self._all():
            if conversation.expires <= now:
                self.end(conversation)

    def _all(self) -> list[Conversation]:
        return list(self._by_key.values())  # a copy, as other threads add and remove
