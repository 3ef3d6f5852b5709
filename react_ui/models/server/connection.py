"""The openai client for one server, with errors that are fit for a visitor to see."""

import asyncio
import functools
import threading
from collections.abc import AsyncGenerator, Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

import httpx2
import openai
from openai.types.chat import ChatCompletionChunk

from react_ui.addresses import is_loopback
from react_ui.errors import ModelError
from react_ui.models.protocol import ModelAbsent

RETRIES = 3
SILENT_SECONDS = 180  # long enough for a busy server to reach a request, or to load a model
_CONNECT_SECONDS = 5
_HEADERS = ("host", "accept", "accept-encoding", "content-length", "content-type", "user-agent")

_Result = TypeVar("_Result")


class RequestRefused(ModelError):
    """The server did not accept the request as it was written."""

    def __init__(self, message: str, complaint: str) -> None:
        super().__init__(message)
        self.complaint = complaint  # to be searched for the names of fields, and never shown


@functools.cache
def _loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="model server", daemon=True).start()
    return loop


def in_background(work: Coroutine[Any, Any, _Result]) -> Future[_Result]:
    """One thread carries every stream. Unlike a blocking read, a task can be cancelled at once."""
    return asyncio.run_coroutine_threadsafe(work, _loop())


class Connection:
    def __init__(self, base_url: str, api_key: str | None) -> None:
        self._url = _checked(base_url)
        self._key = (api_key or "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise ModelError("REACT_UI_API_KEY holds a character that no key has. Copy it again.")
        self.server = f"The model server at {self._url.netloc.decode()}"
        limits = httpx2.Limits(max_connections=None, max_keepalive_connections=20)
        # Given a transport, the client takes no proxy from the environment.
        direct = httpx2.AsyncHTTPTransport(limits=limits) if is_loopback(str(self._url)) else None
        self._client = openai.AsyncOpenAI(
            base_url=self._url,
            api_key="set by _own_headers",
            max_retries=RETRIES,
            timeout=httpx2.Timeout(SILENT_SECONDS, connect=_CONNECT_SECONDS),
            http_client=httpx2.AsyncClient(
                transport=direct, limits=limits, event_hooks={"request": [self._own_headers]}
            ),
        )

    async def models(self) -> list[dict[str, Any]] | None:
        """None if the server keeps no list."""
        try:
            listing = await self._get("models")
        except openai.APIError as error:
            if getattr(error, "status_code", None) in (400, 403, 404, 405, 501):
                return None
            raise self._explained(error) from None
        if not isinstance(listing, dict) or "data" not in listing:
            return None
        return [card for card in listing["data"] or () if isinstance(card, dict) and "id" in card]

    async def own_api(self, path: str, **query: str) -> dict[str, Any]:
        """From beside /v1, where a server may say more of itself. Empty if it does not."""
        url = self._url.copy_with(path=f"{self._url.path.removesuffix('/v1')}/{path}")
        try:
            found = await self._get(str(url.copy_merge_params(query)))
        except openai.APIError:
            return {}
        return found if isinstance(found, dict) else {}

    async def chat(self, body: dict[str, Any]) -> AsyncGenerator[ChatCompletionChunk, None]:
        """Once the stream has begun, nothing is sent again."""
        try:
            stream = await self._client.chat.completions.create(
                model=body["model"], messages=[], stream=True, extra_body=body
            )
        except openai.APIError as error:
            raise self._explained(error) from None
        async with stream:
            if "event-stream" not in stream.response.headers.get("content-type", ""):
                raise ModelError(f"{self.server} did not stream a reply. Check the URL.")
            try:
                async for chunk in stream:
                    yield chunk
            except openai.APITimeoutError as error:
                raise self._explained(error) from None
            except openai.APIConnectionError:
                return  # the caller knows whether the reply was complete
            except openai.APIError as error:
                raise ModelError(f"{self.server} failed. {self._quote(error.body)}") from None

    async def _get(self, url: str) -> object:
        try:
            return await self._client.get(
                url, cast_to=object, options={"timeout": _CONNECT_SECONDS, "max_retries": 0}
            )
        except ValueError:
            return None

    async def _own_headers(self, request: httpx2.Request) -> None:
        """The client adds headers from OPENAI_* variables, which are meant for another server."""
        for name in set(request.headers) - set(_HEADERS):
            del request.headers[name]
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"

    def _explained(self, error: openai.APIError) -> ModelError:
        if isinstance(error.__cause__, httpx2.ReadTimeout):
            return ModelAbsent(f"{self.server} went silent. Try again.")
        if not isinstance(error, openai.APIStatusError):
            cause = self._quote(str(error.__cause__ or "")) or "no answer"
            return ModelAbsent(
                f"{self.server} cannot be reached ({cause}). Check that it is running."
            )
        status = error.status_code
        if status in (401, 403):  # its own words are left out: they may quote part of the key
            trouble = "refused the key" if self._key else "needs a key"
            return ModelError(f"{self.server} {trouble} ({status}). Check REACT_UI_API_KEY.")
        said = f"({status}) {self._quote(error.body)}".strip()
        if status in (408, 429) or status >= 500:
            trouble = {429: "is busy", 503: "is not ready"}.get(status, "failed")
            return ModelAbsent(f"{self.server} {trouble}. Try again later. {said}")
        if status in (400, 422):
            complaint = f"{error.param} {error.body}"
            return RequestRefused(f"{self.server} refused the request. {said}", complaint)
        return ModelAbsent(f"{self.server} said no. Check the URL and the model's name. {said}")

    def _quote(self, said: object) -> str:
        """The server's own explanation: short, and without the key."""
        while isinstance(said, dict):
            said = said.get("error") or said.get("message") or said.get("detail")
        text = str(said or "").replace(self._key, "[key]") if self._key else str(said or "")
        return "" if text.startswith("<") else " ".join(text.split())[:300]  # a proxy's own page


def _checked(base_url: str) -> httpx2.URL:
    try:
        url = httpx2.URL(base_url.strip())
    except httpx2.InvalidURL:
        url = httpx2.URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise ModelError("The model server's URL must look like http://localhost:8000/v1.")
    if url.userinfo or url.query:
        raise ModelError("The model server's URL may hold no login or query. Use REACT_UI_API_KEY.")
    return url.copy_with(path=url.path.rstrip("/").removesuffix("/chat/completions") or "/v1")
