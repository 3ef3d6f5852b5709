"""What the browser is sent: for each entry, the pieces of HTML that it does not have yet."""

from typing import Any

from markupsafe import Markup

from react_ui.explain.markup import button, tag
from react_ui.explain.views import Painter, View, many_times, side_by_side
from react_ui.files import preview
from react_ui.run import Attachment
from react_ui.ui.commands import TIMES
from react_ui.ui.conversations import Conversation, Entry

Message = dict[str, Any]

_LABELS = {"what_if": "What if", "five_times": "Five times", "no_tools": "No tools"}


class Screen:
    def __init__(self, conversation: Conversation, entry: Entry) -> None:
        self._entry = entry
        history = conversation.history(entry)
        self._turn = len(history)
        editable = entry.kind not in ("five_times", "no_tools")
        self._painters = [Painter(history, editable, conversation.parsed) for _ in range(TIMES)]
        self._sent: View = {}

    def update(self, activity: str = "") -> Message:
        """An activity says that the entry is running, and on what it waits."""
        view, sent = self._view(activity), self._sent
        self._sent = view
        entry = self._entry
        return {
            "id": entry.id,
            "kind": entry.kind,
            "parent": entry.parent and entry.parent.id,
            "label": _LABELS.get(entry.kind, "Original"),
            "turn": self._turn,
            "state": "running" if activity else entry.run.outcome or "paused",
            "activity": activity,
            "slots": changes(sent, view),
        }

    def _view(self, activity: str) -> View:
        entry, painters = self._entry, self._painters
        pair = (entry.turn.run, entry.run)
        match entry.kind:
            case "asked":
                return painters[0].view(entry.run, activity)
            case "opened":
                note = f"Opened from a file, which names {entry.run.model} as its model."
                head = {"note": tag("p.aside.recording", note)}
                return painters[0].view(entry.run, activity) | {"head": head}
            case "what_if":
                return side_by_side(painters[:2], pair, ("Original", "With your change"), True)
            case "no_tools":
                return side_by_side(painters[:2], pair, ("With tools", "Without tools"), False)
            case "five_times":
                return many_times(painters, entry.runs)


def changes(old: View, new: View) -> Message:
    slots = {}
    for slot, pieces in new.items():
        had = old.get(slot, {})
        html = {key: piece for key, piece in pieces.items() if had.get(key) != piece}
        order = list(pieces) if list(pieces) != list(had) else None
        if html or order is not None:
            slots[slot] = {"html": html, "order": order}
    return slots


def outline(conversation: Conversation, drawn: list[Entry]) -> Message:
    """Which entries and files there are, with the whole of each entry in `drawn`."""
    return {
        "ids": [entry.id for entry in conversation.entries],
        "entries": [Screen(conversation, entry).update() for entry in drawn],
        "files": [_file_card(index, file) for index, file in enumerate(conversation.unsent)],
        "kinds": sorted({file.kind for file in conversation.files}),
    }


def _file_card(index: int, file: Attachment) -> Markup:
    read = preview(file)
    columns = [
        tag("th", name, tag("div.aside", kind), scope="col")
        for name, kind in zip(read.columns, read.types, strict=True)
    ]
    rows = [tag("tr", [tag("td", cell) for cell in row]) for row in read.rows]
    table = tag("table", tag("thead", tag("tr", columns)), tag("tbody", rows))
    return tag(
        "div.attached",
        tag(
            "div.attached-head",
            tag("b", file.name),
            tag("span.aside", "as it was read"),
            button("Remove", "detach", data_index=index, aria_label=f"Remove {file.name}"),
        ),
        tag("p", read.text),
        tag("div.rows", table, tabindex=0) if columns else None,
        [tag("p.aside", note) for note in read.notes],
    )
