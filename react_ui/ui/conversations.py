"""Each visitor's runs and files, held in memory under their login and their tab's key."""

import secrets
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from react_ui.agent.conversation import open_files
from react_ui.errors import InputError
from react_ui.explain.numbers import Place
from react_ui.files import is_open, release
from react_ui.run import Attachment, Outcome, Run
from react_ui.tools.tool import Tool
from react_ui.ui import limits

Kind = Literal["asked", "opened", "retry", "what_if", "five_times", "no_tools", "other_model"]
TURN_KINDS = ("asked", "opened")
TIMES = 5


def new_id() -> str:
    return secrets.token_hex(6)


@dataclass(eq=False)
class Entry:
    """A turn of the chat, or a retry or an experiment on the turn that is its parent."""

    kind: Kind
    runs: list[Run]
    parent: "Entry | None" = None
    id: str = field(default_factory=new_id)
    activity: str | None = None  # what it is doing, while it runs

    @property
    def run(self) -> Run:
        return self.runs[-1]

    @property
    def turn(self) -> "Entry":
        return self.parent or self

    @property
    def state(self) -> Outcome | Literal["running", "asking", "paused"]:
        if self.activity:
            return "running"
        return self.run.outcome or ("asking" if self.run.asking else "paused")

    def stop(self) -> None:
        self.runs = [run.stopped() for run in self.runs]


@dataclass(eq=False)
class Conversation:
    login: str | None  # no other login can find it
    tools: Mapping[str, Tool]  # all that its visitor may tick
    key: str = field(default_factory=lambda: secrets.token_urlsafe(24))
    entries: list[Entry] = field(default_factory=list)
    unsent: dict[str, Attachment] = field(default_factory=dict)  # they go with the next question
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
    def files(self) -> dict[str, Attachment]:
        """Those that are still loaded, each under an id that no other file will have."""
        sent = {
            f"{turn.id}-{index}": file
            for turn in self.turns
            for index, file in enumerate(turn.run.files)
            if is_open(file)
        }
        return sent | self.unsent

    def remove_file(self, id: str) -> None:
        if file := self.files.get(id):
            self.unsent.pop(id, None)
            release(file)

    def entry(self, id: str | None) -> Entry:
        for entry in self.entries:
            if entry.id == id:
                return entry
        raise InputError("That run is no longer in this conversation.", "not_found")

    def history(self, entry: Entry | None = None) -> list[Run]:
        """The turns before an entry's, or all of them, less any file that is no longer loaded."""
        turns = self.turns
        earlier = turns[: turns.index(entry.turn)] if entry else turns
        return [turn.run.but(files=open_files([turn.run])) for turn in earlier]

    def seen_by(self, entry: Entry) -> list[Run]:
        """The turns that its model read. A run from a file never saw this chat."""
        return [] if entry.kind == "opened" else self.history(entry)

    def add(self, entry: Entry) -> Entry:
        if len(self.entries) >= limits.MAX_ENTRIES:
            raise InputError(
                "This conversation is full. Press New chat to start another.", "too_large"
            )
        if entry.parent is None:  # the chat has moved on from whatever was paused or asking
            for each in self.entries:
                each.stop()
        self.entries.append(entry)
        return entry

    def retry(self, turn: Entry, run: Run) -> Entry:
        """The turn stays until the new run has an answer, if there is anything in it to lose."""
        entry = self.add(Entry("retry", [run], turn))
        failed = [each for each in self._on(turn) if each.kind == "retry" and each is not entry]
        self.entries = [each for each in self.entries if each not in failed]
        turn.stop()  # if it was paused or asking
        got_somewhere = turn.run.answer or any(step.observation for step in turn.run.steps)
        if not got_somewhere and self._on(turn) == [turn, entry]:
            self._replace_turn(entry)
        return entry

    def finish(self, entry: Entry, waits: bool) -> None:
        """Ends the work on an entry. `waits` says that it is for its visitor to go on."""
        entry.activity = None
        if not waits:
            entry.stop()
        if entry.kind == "retry" and entry.run.answer:
            self._replace_turn(entry)

    def _on(self, turn: Entry) -> list[Entry]:
        return [entry for entry in self.entries if entry.turn is turn]

    def _replace_turn(self, retry: Entry) -> None:
        self.entries = [
            each for each in self.entries if each is retry or each.turn is not retry.turn
        ]
        retry.kind, retry.parent = "asked", None

    def keep_for(self, seconds: float) -> None:
        self.expires = time.monotonic() + seconds


class Conversations:
    def __init__(self) -> None:
        self._by_key: dict[str, Conversation] = {}

    def __len__(self) -> int:
        return len(self._by_key)

    def start(self, login: str | None, tools: Mapping[str, Tool]) -> Conversation:
        if len(self) >= limits.MAX_CONVERSATIONS:
            # Its tab can bring it back, but for its files.
            idle = (each for each in self._all() if not each.working.locked())
            self.end(min(idle, key=lambda each: (bool(each.files), each.expires)))
        conversation = Conversation(login, tools)
        conversation.keep_for(limits.IDLE_SECONDS)
        self._by_key[conversation.key] = conversation
        return conversation

    def find(self, key: str, login: str | None) -> Conversation | None:
        conversation = self._by_key.get(key)
        if conversation is None or conversation.login != login:
            return None
        conversation.keep_for(limits.IDLE_SECONDS)
        return conversation

    def get(self, key: str, login: str | None) -> Conversation:
        if conversation := self.find(key, login):
            return conversation
        raise InputError("This conversation has ended. Reload the page.", "not_found")

    def left(self, tab: str | None) -> None:
        for conversation in self._all():
            if conversation.tab == tab:
                conversation.stop.set()
                conversation.keep_for(limits.SECONDS_TO_COME_BACK)

    def end(self, conversation: Conversation) -> None:
        self._by_key.pop(conversation.key, None)
        conversation.stop.set()
        conversation.reading_ahead.set()
        for file in conversation.files.values():
            release(file)

    def end_expired(self, now: float) -> None:
        for conversation in self._all():
            if conversation.expires <= now:
                self.end(conversation)

    def _all(self) -> list[Conversation]:
        return list(self._by_key.values())  # a copy, as other threads add and remove
