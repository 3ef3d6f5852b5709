"""What one visitor, and all together, may ask of the server. Each is checked on the server."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from react_ui.files import MAX_FILE_BYTES
from react_ui.run import MAX_SAVED_BYTES
from react_ui.settings import MAX_QUESTION_CHARACTERS, InputError

MAX_RUNS = 320  # under way or waiting for the model, over all visitors
MAX_API_RUNS_EACH = 4
MAX_CONVERSATIONS = 1_000
MAX_ENTRIES = 200  # questions and experiments in one conversation
MAX_UPLOADED_BYTES = 2 * MAX_FILE_BYTES  # in one conversation
SECONDS_TO_COME_BACK = 60  # a reload and a closed tab look alike at first
IDLE_SECONDS = 2 * 3600
_ENVELOPE_BYTES = 2**20


def check_question(question: object) -> str:
    """The page takes questions before there is an agent to check them."""
    if not isinstance(question, str) or not question.strip():
        raise InputError("Type a question first.")
    if len(question) > MAX_QUESTION_CHARACTERS:
        most = f"{MAX_QUESTION_CHARACTERS:,} characters"
        raise InputError(f"A question may be at most {most}. Attach long text as a file.")
    return question.strip()


class Room:
    """Counts the runs that are under way."""

    def __init__(self) -> None:
        self.running = 0
        self._by_visitor: Counter[str] = Counter()
        self._lock = threading.RLock()  # the collector may close a run on a thread that holds it

    @contextmanager
    def seat(self, visitor: str, share: int) -> Iterator[None]:
        with self._lock:
            if self._by_visitor[visitor] >= share:
                raise InputError("You have a question under way. Wait for it, or stop it.")
            if self.running >= MAX_RUNS:
                raise InputError("Too many questions are waiting. Try again in a minute.")
            self._by_visitor[visitor] += 1
            self.running += 1
        try:
            yield
        finally:
            with self._lock:
                self._by_visitor -= Counter([visitor])
                self.running -= 1


class BoundedRequests:
    """Refuses a request that is too large before any of it is read."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = _refusal(scope) if scope.get("method") == "POST" else None
        await (refusal or self._app)(scope, receive, send)


def _refusal(scope: Scope) -> PlainTextResponse | None:
    headers, path = Headers(scope=scope), scope["path"].rstrip("/")
    # Gradio's own upload route keeps files that belong to no conversation, and serves them back.
    if path.endswith("/upload"):
        return PlainTextResponse("Attach files in the page.", 403)
    if "transfer-encoding" in headers:
        return PlainTextResponse("A request must state its length.", 411)
    most = _ENVELOPE_BYTES
    if path.endswith("/component_server"):
        is_file = headers.get("content-type", "").startswith("multipart/")
        most += MAX_FILE_BYTES if is_file else MAX_SAVED_BYTES
    if int(headers.get("content-length", 0)) > most:
        return PlainTextResponse(f"A request may be at most {most >> 20} MB.", 413)
    return None
