"""The copy of a conversation that its tab stores, for when the server has forgotten it."""

import zlib
from base64 import b64decode, b64encode
from collections.abc import Sequence

from pydantic import Field

from react_ui.errors import InputError
from react_ui.run import MAX_SAVED_BYTES, Run
from react_ui.step import Pending
from react_ui.ui import limits
from react_ui.ui.conversations import TIMES, TURN_KINDS, Conversation, Entry, Kind
from react_ui.values import Value

_LOST_TOUCH = "This tab lost touch with the run before it ended, so later steps may be missing."
_MOST_UNPACKED_BYTES = 2 * MAX_SAVED_BYTES


class _Record(Value):
    id: str = Field(pattern=r"^[0-9a-f]{12}$")
    kind: Kind
    parent: str | None
    runs: list[str] = Field(min_length=1, max_length=TIMES)


def pack(entry: Entry) -> str:
    """Compressed, since a tab may store only a few megabytes, and prompts repeat each other."""
    runs = map(_interrupted, entry.runs) if entry.activity else entry.runs
    record = _Record(
        id=entry.id,
        kind=entry.kind,
        parent=entry.parent.id if entry.parent else None,
        runs=[run.to_json() for run in runs],
    )
    return b64encode(zlib.compress(record.model_dump_json().encode())).decode()


def restore(conversation: Conversation, records: Sequence[object]) -> bool:
    """Says whether all could be brought back. The first release stored its records unpacked."""
    whole, room = True, _MOST_UNPACKED_BYTES
    for stored in records[: limits.MAX_ENTRIES]:
        try:
            if isinstance(stored, str):
                unpacked = zlib.decompressobj().decompress(b64decode(stored), max(room, 1))
                room -= len(unpacked)
                record = _Record.model_validate_json(unpacked)
            else:
                record = _Record.model_validate(stored)
            runs = [as_left(Run.from_json(run)) for run in record.runs]
            parent = None if record.kind in TURN_KINDS else conversation.entry(record.parent).turn
        except (ValueError, zlib.error):
            whole = False
        else:
            conversation.entries.append(Entry(record.kind, runs, parent, record.id))
    return whole


def as_left(run: Run) -> Run:
    """A run from a file or a tab has ended, unless it was waiting for its visitor."""
    if max(len(run.steps), len(run.summaries)) > limits.MAX_STEPS:
        raise InputError(
            f"The page can show a run of at most {limits.MAX_STEPS} steps.", "too_large"
        )
    return run if isinstance(run.last_state, Pending) else run.stopped()


def _interrupted(run: Run) -> Run:
    """What is true of a run under way if this turns out to be the last that is heard of it."""
    return run if run.outcome else run.without_unfinished_turn().failed("lost_touch", _LOST_TOUCH)
