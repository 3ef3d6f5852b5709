"""What the browser is sent: the parts of a conversation, and of their HTML, that it lacks."""

from typing import Any

from react_ui.agent.conversation import open_files
from react_ui.explain.views import SLOTS, View
from react_ui.ui import stored_copy
from react_ui.ui.conversations import Conversation, Entry
from react_ui.ui.entry_view import EntryView
from react_ui.ui.file_views import file_chip, file_preview
from react_ui.ui.suggestions import about_file

PageMessage = dict[str, Any]

_LABELS = {
    "retry": "Retry",
    "what_if": "What if",
    "five_times": "Five times",
    "no_tools": "No tools",
    "other_model": "Another model",
}


class Updates:
    """Each message holds whatever has changed in the conversation since the one before."""

    def __init__(self, conversation: Conversation, from_nothing: bool = False) -> None:
        """Unless `from_nothing`, the browser has the conversation as it stands now."""
        self._conversation = conversation
        known = [] if from_nothing else conversation.entries
        self._shown = {entry.id: _appearance(entry) for entry in known}
        self._contents = None if from_nothing else _contents(conversation)
        self._entries: dict[str, _EntryUpdates] = {}

    def has_news(self, entry: Entry) -> bool:
        return _appearance(entry) != self._shown.get(entry.id)

    def message(self) -> PageMessage:
        conversation, changed = self._conversation, []
        for entry in filter(self.has_news, list(conversation.entries)):
            self._shown[entry.id] = _appearance(entry)
            if entry.id not in self._entries:
                self._entries[entry.id] = _EntryUpdates(conversation, entry)
            changed.append(self._entries[entry.id].message())
        message: PageMessage = {"key": conversation.key, "entries": changed}
        if (contents := _contents(conversation)) != self._contents:
            self._contents = contents
            message |= outline(conversation)
        return message


def outline(conversation: Conversation) -> PageMessage:
    """A message that says only which entries and files there are."""
    files, unsent = conversation.files, dict(conversation.unsent)
    in_use = open_files(conversation.history())
    listed = {
        "ids": [entry.id for entry in conversation.entries],
        "fileNames": [file.name for file in files.values()],
        "fileKinds": sorted({file.kind for file in files.values()}),
        "suggestions": about_file(list(files.values())[-1]) if files else [],
        "unsent": [file_preview(id, file) for id, file in unsent.items()],
        "sent": [
            file_chip(id, file, any(file is each for each in in_use))
            for id, file in files.items()
            if id not in unsent
        ],
    }
    return {"key": conversation.key, "outline": listed}


class _EntryUpdates:
    def __init__(self, conversation: Conversation, entry: Entry) -> None:
        self._entry = entry
        self._turn = len(conversation.history(entry))
        self._view = EntryView(conversation, entry)
        self._sent: View = {}
        self._stored: object = None

    def message(self) -> PageMessage:
        entry = self._entry
        sent, self._sent = self._sent, {slot: {} for slot in SLOTS} | self._view.draw()
        stored, self._stored = self._stored, _progress(entry)
        return {
            "id": entry.id,
            "kind": entry.kind,
            "parent": entry.parent and entry.parent.id,
            "label": _LABELS.get(entry.kind, "Original"),
            "turn": self._turn,
            "model": entry.run.model,
            "lastStep": len(entry.run.steps) - 1,
            "state": entry.state,
            "activity": entry.activity,
            "slots": changed_pieces(sent, self._sent),
            "record": None if stored == self._stored else stored_copy.pack(entry),
        }


def changed_pieces(old: View, new: View) -> PageMessage:
    slots = {}
    for slot, pieces in new.items():
        had = old.get(slot, {})
        html = {key: piece for key, piece in pieces.items() if had.get(key) != piece}
        order = None if slot in old and list(pieces) == list(had) else list(pieces)
        if html or order is not None:
            slots[slot] = {"html": html, "order": order}
    return slots


def _contents(conversation: Conversation) -> tuple[list[str], list[str]]:
    return [entry.id for entry in conversation.entries], list(conversation.files)


def _appearance(entry: Entry) -> object:
    """All that an entry's view depends on. An experiment also shows the turn that it is on."""
    return entry.kind, entry.activity, tuple(entry.runs), entry.turn.run, entry.turn.activity


def _progress(entry: Entry) -> object:
    """Changes when a step ends, but not at each word."""
    finished = [
        (run.outcome, len(run.summaries), [s.status for s in run.steps if s.status != "writing"])
        for run in entry.runs
    ]
    return entry.kind, entry.state, finished
