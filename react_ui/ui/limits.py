"""What one visitor, and all together, may ask of the server. Each is checked on the server."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from react_ui.errors import InputError
from react_ui.files import MAX_FILE_BYTES
from react_ui.run import MAX_SAVED_BYTES
from react_ui.ui.gradio_internals import SERVER_FUNCTION_ROUTE, UPLOAD_ROUTE

MAX_RUNS = 320  # under way or waiting for the model, over all visitors
MAX_API_RUNS_EACH = 4
MAX_CONVERSATIONS = 1_000
MAX_ENTRIES = 200  # questions and experiments in one conversation
MAX_STEPS = 500  # in a run from a file
MAX_ARRIVING_BYTES = 5 * MAX_FILE_BYTES  # at one time, over all visitors
MAX_UPLOADED_BYTES = 2 * MAX_FILE_BYTES  # in one conversation
SECONDS_TO_COME_BACK = 60  # a reload and a closed tab look alike at first
IDLE_SECONDS = 2 * 3600
_ENVELOPE_BYTES = 2**20


class RunQueue:
    """Admits runs while there is room, and counts those under way or waiting for the model."""

    def __init__(self) -> None:
        self.running = 0
        self._by_visitor: Counter[str] = Counter()
        self._lock = threading.RLock()  # the collector may close a run on a thread that holds it

    @contextmanager
    def admit(self, visitor: str, share: int) -> Iterator[None]:
        with self._lock:
            if self._by_visitor[visitor] >= share:
                raise InputError("You have a question under way. Wait for it, or stop it.", "busy")
            if self.running >= MAX_RUNS:
                raise InputError("Too many questions are waiting. Try again in a minute.", "busy")
            self._by_visitor[visitor] += 1
            self.running += 1
        try:
            yield
        finally:
            with self._lock:
                self._by_visitor -= Counter([visitor])
                self.running -= 1


class BoundedRequests:
    """Stops reading a request as soon as it is too large, alone or with all the others."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._arriving = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "POST":
            return await self._app(scope, receive, send)
        most, size = _most_bytes(scope), 0

        async def counted() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            self._arriving += len(message.get("body", b""))
            if size > most:
                raise HTTPException(413, f"This request may be at most {most >> 20} MB.")
            if size > _ENVELOPE_BYTES and self._arriving > MAX_ARRIVING_BYTES:
                raise HTTPException(503, "Too many uploads are under way. Try again in a minute.")
            return message

        try:
            await self._app(scope, counted, send)
        finally:
            self._arriving -= size


def _most_bytes(scope: Scope) -> int:
    route = scope["path"].rstrip("/").rpartition("/")[2]
    is_file = Headers(scope=scope).get("content-type", "").startswith("multipart/")
    if route == SERVER_FUNCTION_ROUTE:
        return _ENVELOPE_BYTES + (MAX_FILE_BYTES if is_file else MAX_SAVED_BYTES)
    # Gradio's own upload route keeps files that belong to no conversation, and serves them back.
    return 0 if route == UPLOAD_ROUTE else _ENVELOPE_BYTES
