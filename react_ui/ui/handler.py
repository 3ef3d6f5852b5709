"""Answers the requests of the page's script that need no model. All that it sends is untrusted."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pydantic import ValidationError, validate_call

from react_ui import tour
from react_ui.errors import InputError
from react_ui.explain.export import export_view
from react_ui.explain.numbers import quotes_in
from react_ui.explain.views import Renderer
from react_ui.explain.wording import appearance_of, model_name
from react_ui.files import MAX_FILE_BYTES, MAX_FILES, attach, overrule, release
from react_ui.files.folders import Folder
from react_ui.run import Run
from react_ui.tools.maths.calculator import calculator
from react_ui.tools.tool import Tool
from react_ui.tour.shop_view import shop_data
from react_ui.ui import limits, messages, stored_copy
from react_ui.ui.conversations import Conversation, Conversations, Entry, new_id
from react_ui.ui.entry_view import EntryView, note
from react_ui.ui.listed_models import ListedModels
from react_ui.ui.updates import PageMessage, Updates, changed_pieces, outline

_SECONDS_TO_STOP = 5


class RequestHandler:
    """Each request is a method, which is given the visitor's login and the script's arguments."""

    def __init__(self, conversations: Conversations, models: ListedModels) -> None:
        self._conversations = conversations
        self._models = models
        requests: list[Callable[..., PageMessage]] = [
            *(self.about, self.status, self.lesson, self.knows, self.open, self.stop, self.end),
            *(self.save, self.export, self.open_run, self.shop),
            *(self.attach, self.overrule, self.remove_file),
        ]
        self._requests = {each.__name__: validate_call(each) for each in requests}

    def answer(self, data: Any, login: str | None) -> PageMessage:
        """`data` names a request under "do", beside its arguments."""
        request = self._requests.get(str(data.pop("do", ""))) if isinstance(data, dict) else None
        try:
            return request(login, **data) if request else {"error": messages.OUT_OF_STEP}
        except InputError as error:
            return {"error": messages.without_folders(str(error))}
        except ValidationError:
            return {"error": messages.OUT_OF_STEP}
        except Exception as error:
            return {"error": messages.unexpected(error)}

    def about(self, login: str | None) -> PageMessage:
        offered = self._models.tools
        tools = {
            name: {"label": appearance_of(name).name, "parameters": list(tool.parameters)}
            for name, tool in offered.items()
        }
        shop = [tool.name for tool in tour.shop_tools() if tool in offered.values()]
        return {
            "login": login,
            "tools": tools,
            "lessons": [{"name": each.name, "title": each.title} for each in tour.recorded()],
            "shopTools": shop,
            "missionTools": [*shop, calculator.name],
            "defaults": self._models.main.defaults.model_dump(),
            "maxFileBytes": MAX_FILE_BYTES,
        }

    def status(self, login: str | None, model: str | None = None) -> PageMessage:
        """Of the model that is picked, or of the main one if that is no longer listed."""
        models = self._models
        name = model if model in models.names else models.main.name
        return asdict(models.status(name)) | {
            "defaults": models.defaults(name).model_dump(),
            "model": name,
            "models": [{"name": each, "label": model_name(each)} for each in models.names],
        }

    def lesson(self, login: str | None, name: str) -> PageMessage:
        for lesson in tour.recorded():
            if lesson.name == name:
                run = tour.recording(lesson)
                view = Renderer().view(run) | {"head": note(f"A recording of {run.model}")}
                return {"teaching": lesson.teaching, "slots": changed_pieces({}, view)}
        raise InputError("There is no such recording.", "not_found")

    def shop(self, login: str | None, key: str) -> PageMessage:
        html = shop_data(self._conversations.get(key, login).history())
        return {"title": f"All that {tour.shop.NAME} has on record", "html": html}

    def knows(self, login: str | None, key: str) -> PageMessage:
        found = self._conversations.find(key, login)
        working = found is not None and found.working.locked()
        return {"login": login, "known": found is not None, "working": working}

    def open(self, login: str | None, key: str, records: list[Any]) -> PageMessage:
        """Gives the whole conversation, made again from `records` if the server has lost it."""
        notice = None
        if conversation := self._conversations.find(key, login):
            conversation.stop.set()
            if conversation.working.acquire(timeout=_SECONDS_TO_STOP):
                conversation.working.release()
        else:
            conversation = self._conversations.start(login, self._models.tools)
            if not stored_copy.restore(conversation, records):
                notice = "Part of this conversation was damaged and could not be brought back."
            elif any(_kept_variables(turn.run, conversation.tools) for turn in conversation.turns):
                notice = "The conversation is back, but not its Python variables."
        return Updates(conversation, from_nothing=True).message() | {"notice": notice}

    def stop(self, login: str | None, key: str) -> PageMessage:
        self._conversations.get(key, login).stop.set()
        return {}

    def end(self, login: str | None, key: str) -> PageMessage:
        if conversation := self._conversations.find(key, login):
            self._conversations.end(conversation)
        return {}

    def save(self, login: str | None, key: str, entry: str) -> PageMessage:
        conversation = self._conversations.get(key, login)
        chosen = conversation.entry(entry)
        quotes = quotes_in(chosen.run, conversation.seen_by(chosen))
        return {"text": chosen.run.but(quotes=quotes).to_json()}

    def export(self, login: str | None, key: str, entry: str) -> PageMessage:
        conversation = self._conversations.get(key, login)
        chosen = conversation.entry(entry)
        view = EntryView(conversation, chosen, exported=True).draw_alone()
        return {"text": export_view(view, chosen.run)}

    def attach(self, login: str | None, key: str, upload: tuple[str, bytes]) -> PageMessage:
        conversation, (name, content) = self._conversations.get(key, login), upload
        with _received(conversation, name, content) as path:
            if len(conversation.files) >= MAX_FILES:
                raise InputError(f"A conversation may have at most {MAX_FILES} files.", "too_large")
            file = attach(path, name)
            conversation.unsent[new_id()] = file
        return outline(conversation)

    def overrule(
        self, login: str | None, key: str, file: str, row: str, left_out: bool
    ) -> PageMessage:
        conversation = self._conversations.get(key, login)
        with conversation.uploading:
            if (old := conversation.unsent.get(file)) is None:
                raise InputError("That file has been sent. Attach it again to change its rows.")
            new = overrule(old, row, left_out)
            if file in conversation.unsent:  # it may have been sent or removed meanwhile
                conversation.unsent[file] = new
                release(old)
        return outline(conversation)

    def remove_file(self, login: str | None, key: str, file: str) -> PageMessage:
        conversation = self._conversations.get(key, login)
        if conversation.working.locked() and file not in conversation.unsent:
            raise InputError("Wait for the answer, or stop it, before removing a file.", "busy")
        conversation.remove_file(file)
        return outline(conversation)

    def open_run(self, login: str | None, key: str, upload: tuple[str, bytes]) -> PageMessage:
        conversation, (name, content) = self._conversations.get(key, login), upload
        with _received(conversation, name, content) as path:
            run = stored_copy.as_left(_load(path))
        if conversation.working.locked():
            raise InputError("Wait for the answer, or stop it, before opening a run.", "busy")
        updates = Updates(conversation)
        conversation.add(Entry("opened", [run]))
        return updates.message()


@contextmanager
def _received(conversation: Conversation, name: str, content: bytes) -> Iterator[Path]:
    """An upload is on disk only while it is being read, and counts only if it could be."""
    try:
        with conversation.uploading, ExitStack() as cleanup:
            if conversation.uploaded_bytes + len(content) > limits.MAX_UPLOADED_BYTES:
                most = limits.MAX_UPLOADED_BYTES >> 20
                raise InputError(
                    f"A conversation may upload {most} MB in all. Press New chat.", "too_large"
                )
            folder = Folder()
            cleanup.callback(folder.delete)
            path = folder.path / "upload"
            path.write_bytes(content)
            yield path
            conversation.uploaded_bytes += len(content)
    except InputError:
        raise
    except OSError as error:
        raise InputError(
            f"{name}: the app could not store it ({error.strerror}).", "unavailable"
        ) from None
    except Exception as error:
        messages.unexpected(error)
        raise InputError(
            f"{name}: it could not be read, and may be damaged.", "unreadable"
        ) from None


def _load(path: Path) -> Run:
    try:
        return Run.load(path)
    except InputError as error:
        if isinstance(error.__context__, ValueError):  # the parser's words are for programmers
            raise InputError(
                "That file is not a saved run, or it is damaged.", "unreadable"
            ) from None
        raise


def _kept_variables(run: Run, tools: Mapping[str, Tool]) -> bool:
    used = {step.tool for step in run.steps}
    return any(tool.keeps_variables for tool in tools.values() if tool.name in used)
