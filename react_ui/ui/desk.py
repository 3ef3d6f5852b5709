"""Answers the requests of the page's script that need no model. All that it sends is untrusted."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gradio.data_classes import DataWithFiles
from pydantic import Field, ValidationError, validate_call

from react_ui import tour
from react_ui.errors import InputError, explain_invalid
from react_ui.explain.export import export_html
from react_ui.explain.markup import tag
from react_ui.explain.views import Painter
from react_ui.explain.wording import tool_words
from react_ui.files import MAX_FILE_BYTES, MAX_FILES, attach, release
from react_ui.run import Run, Value
from react_ui.ui import limits
from react_ui.ui.commands import TIMES
from react_ui.ui.conversations import Conversation, Conversations, Entry, Kind
from react_ui.ui.loader import Loader
from react_ui.ui.screens import Message, changes, outline

_SECONDS_TO_STOP = 5


class Kept(Value):
    """An entry as the browser keeps it, for when the server has forgotten."""

    id: str = Field(pattern=r"^[0-9a-f]{12}$")
    kind: Kind
    parent: str | None
    runs: list[str] = Field(min_length=1, max_length=TIMES)

    @staticmethod
    def of(entry: Entry) -> Message:
        runs = [run.to_json() for run in entry.runs]
        parent = entry.parent.id if entry.parent else None
        return Kept(id=entry.id, kind=entry.kind, parent=parent, runs=runs).model_dump()


class Desk:
    def __init__(self, conversations: Conversations, loader: Loader) -> None:
        self._conversations = conversations
        self._loader = loader
        requests: list[Callable[..., Message]] = [
            *(self.about, self.status, self.lesson, self.knows, self.open, self.stop, self.end),
            *(self.kept, self.export, self.attach, self.detach, self.open_run),
        ]
        self._requests = {each.__name__: validate_call(each) for each in requests}

    def call(self, data: Any) -> Message:
        """`data` names a request under "do", beside its arguments."""
        if isinstance(data, DataWithFiles):
            data = {**data.data, "upload": data.files[0] if data.files else None}
            for envelope in ("component_id", "fn_name", "session_hash"):
                del data[envelope]
        if not isinstance(data, dict) or not (
            request := self._requests.get(str(data.pop("do", "")))
        ):
            return {"error": "There is no such request."}
        try:
            return request(**data)
        except InputError as error:
            return {"error": str(error)}
        except ValidationError as error:
            return {"error": explain_invalid(error)}

    def about(self) -> Message:
        tools = {
            name: {"label": tool_words(name).name, "parameters": list(tool.parameters)}
            for name, tool in self._loader.tools.items()
        }
        lessons = [{"name": lesson.name, "title": lesson.title} for lesson in tour.recorded()]
        return {"tools": tools, "lessons": lessons, "maxFileBytes": MAX_FILE_BYTES}

    def status(self) -> Message:
        return self._loader.status

    def lesson(self, name: str) -> Message:
        for lesson in tour.recorded():
            if lesson.name == name:
                run = tour.recording(lesson)
                head = {"note": tag("p.aside.recording", f"A recording of {run.model}")}
                slots = changes({}, Painter().view(run) | {"head": head})
                return {"teaching": lesson.teaching, "slots": slots}
        raise InputError("There is no such recording.")

    def knows(self, key: str) -> Message:
        if conversation := self._conversations.find(key):
            return {"known": True, "working": conversation.working.locked()}
        return {"known": False}

    def open(self, key: str, kept: list[Any]) -> Message:
        """Gives the whole conversation, made again from `kept` if the server has lost it."""
        notice = ""
        if conversation := self._conversations.find(key):
            conversation.stop.set()
            if conversation.working.acquire(timeout=_SECONDS_TO_STOP):
                conversation.working.release()
        else:
            conversation = self._conversations.start()
            notice = _restore(conversation, kept[: limits.MAX_ENTRIES])
        return outline(conversation, conversation.entries) | {
            "key": conversation.key,
            "kept": [Kept.of(entry) for entry in conversation.entries],
            "notice": notice,
        }

    def stop(self, key: str) -> Message:
        self._conversations.get(key).stop.set()
        return {}

    def end(self, key: str) -> Message:
        if conversation := self._conversations.find(key):
            self._conversations.end(conversation)
        return {}

    def kept(self, key: str, entry: str) -> Message:
        return Kept.of(self._conversations.get(key).entry(entry))

    def export(self, key: str, entry: str) -> Message:
        return {"html": export_html(self._conversations.get(key).entry(entry).run)}

    def attach(self, key: str, upload: tuple[str, bytes]) -> Message:
        conversation, (name, content) = self._conversations.get(key), upload
        with _received(conversation, content) as path:
            if len(conversation.files) >= MAX_FILES:
                raise InputError(f"A conversation may have at most {MAX_FILES} files.")
            conversation.unsent.append(attach(path, name))
        return outline(conversation, [])

    def detach(self, key: str, index: int) -> Message:
        conversation = self._conversations.get(key)
        if index in range(len(conversation.unsent)):
            release(conversation.unsent.pop(index))
        return outline(conversation, [])

    def open_run(self, key: str, upload: tuple[str, bytes]) -> Message:
        conversation, (_, content) = self._conversations.get(key), upload
        if conversation.working.locked():
            raise InputError("Wait for the answer, or stop it, before opening a run.")
        with _received(conversation, content) as path:
            conversation.add(Entry("opened", [limits.check_steps(Run.load(path))]))
        return outline(conversation, conversation.turns[-2:])


@contextmanager
def _received(conversation: Conversation, content: bytes) -> Iterator[Path]:
    """An upload is on disk only while it is being read, and counts only if it could be."""
    with conversation.uploading, tempfile.TemporaryDirectory(prefix="react-ui-") as folder:
        if conversation.uploaded_bytes + len(content) > limits.MAX_UPLOADED_BYTES:
            most = limits.MAX_UPLOADED_BYTES >> 20
            raise InputError(f"A conversation may upload {most} MB in all. Press New chat.")
        path = Path(folder, "upload")
        path.write_bytes(content)
        yield path
        conversation.uploaded_bytes += len(content)


def _restore(conversation: Conversation, records: list[Any]) -> str:
    """Gives what the visitor should be told."""
    damaged = False
    for record in records:
        try:
            kept = Kept.model_validate(record)
            runs = [limits.check_steps(Run.from_json(run)) for run in kept.runs]
            is_turn = kept.kind in ("asked", "opened")
            parent = None if is_turn else conversation.entry(kept.parent or "").turn
        except (InputError, ValidationError):
            damaged = True
            continue
        paused = is_turn and runs[-1].steps and runs[-1].steps[-1].status == "ready"
        runs = runs if paused else [run.stopped() for run in runs]
        conversation.add(Entry(kept.kind, runs, parent, kept.id))
    if damaged:
        return "Part of this conversation was damaged and could not be brought back."
    if any(turn.run.files or "code_interpreter" in _used(turn.run) for turn in conversation.turns):
        return (
            "The conversation is back, but not its files or Python variables. Attach files again."
        )
    return ""


def _used(run: Run) -> set[str | None]:
    return {step.tool for step in run.steps}
