"""HTTP to a model server: bounded retries, and errors that are fit for a visitor to see."""

import asyncio
import functools
import json
import random
import threading
from collections.abc import AsyncGenerator, Coroutine
from concurrent.futures import Future
from typing import Any

import httpx2

from react_ui.errors import ModelError

RETRY_SECONDS = (0.5, 1.0, 2.0)
LONGEST_RETRY_AFTER = 20
SILENT_SECONDS = 180  # long enough for a busy server to reach a request, or to load a model
_CONNECT_SECONDS = 5


class Refused(ModelError):
    """The server did not accept the request as it was written."""


class _Passing(ModelError):
    """A fault that may be gone in a moment."""

    def __init__(self, message: str, retry_after: float = 0.0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


@functools.cache
def _loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="model server", daemon=True).start()
    return loop


def in_background(work: Coroutine[Any, Any, None]) -> Future[None]:
    """One thread carries every stream. Unlike a blocking read, a task can be cancelled at once."""
    return asyncio.run_coroutine_threadsafe(work, _loop())


class Connection:
    def __init__(self, base_url: str, api_key: str | None) -> None:
        url = _checked(base_url)
        self._key = (api_key or "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise ModelError("REACT_UI_API_KEY holds a character that no key has. Copy it again.")
        self._server = f"The model server at {url.netloc.decode()}"
        self._client = httpx2.AsyncClient(
            base_url=url,
            headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
            timeout=httpx2.Timeout(SILENT_SECONDS, connect=_CONNECT_SECONDS),
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=20),
        )

    async def models(self) -> list[dict[str, Any]]:
        """Empty if the server keeps no list."""
        try:
            response = await self._client.get("models", timeout=_CONNECT_SECONDS)
        except httpx2.RequestError as error:
            raise self._unreachable(error) from None
        if response.status_code in (401, 429, 500, 502, 503, 504):
            raise self._fault(response)
        try:
            return [dict(card) for card in response.json()["data"]]
        except (ValueError, LookupError, TypeError):
            return []

    async def events(self, body: dict[str, Any]) -> AsyncGenerator[str, None]:
        """The data of each event. Once the first has come, nothing is sent again."""
        response = await self._open(body)
        try:
            async for event in httpx2.EventSource(response):
                if event.data:
                    yield event.data
        except httpx2.SSEError:
            raise ModelError(f"{self._server} did not stream a reply. Check the URL.") from None
        except httpx2.TimeoutException as error:
            raise self._unreachable(error) from None
        except httpx2.RequestError:
            return  # the caller knows whether the reply was complete
        finally:
            await response.aclose()

    async def _open(self, body: dict[str, Any]) -> httpx2.Response:
        for seconds in RETRY_SECONDS:
            try:
                return await self._send(body)
            except _Passing as fault:
                if fault.retry_after > LONGEST_RETRY_AFTER:
                    raise
                # Spread out, so that a class that was refused together does not return together.
                await asyncio.sleep(max(fault.retry_after, seconds) * random.uniform(1, 1.25))
        return await self._send(body)

    async def _send(self, body: dict[str, Any]) -> httpx2.Response:
        request = self._client.build_request("POST", "chat/completions", json=body)
        try:
            response = await self._client.send(request, stream=True)
            if response.is_success:
                return response
            await response.aread()
        except httpx2.RequestError as error:
            raise self._unreachable(error) from None
        raise self._fault(response)

    def _unreachable(self, error: httpx2.RequestError) -> ModelError:
        if isinstance(error, httpx2.ReadTimeout):
            return ModelError(f"{self._server} went silent. Try again.")
        cause = self.quote(str(error)) or type(error).__name__
        return _Passing(f"{self._server} cannot be reached ({cause}). Check that it is running.")

    def _fault(self, response: httpx2.Response) -> ModelError:
        status = response.status_code
        if status in (401, 403):  # its own words are left out: they may quote part of the key
            trouble = "refused the key" if self._key else "needs a key"
            return ModelError(f"{self._server} {trouble} ({status}). Check REACT_UI_API_KEY.")
        said = f"({status}) {self.quote(response.text)}".strip()
        if status in (408, 429) or status >= 500:
            after = response.headers.get("retry-after", "")
            wait = float(after) if after.replace(".", "", 1).isdecimal() else 0.0
            trouble = "is busy" if status == 429 else "failed"
            return _Passing(f"{self._server} {trouble}. Try again later. {said}", wait)
        if status in (400, 422):
            return Refused(f"{self._server} refused the request. {said}")
        return ModelError(f"{self._server} said no. Check the URL and the model's name. {said}")

    def quote(self, body: str) -> str:
        """The server's own explanation: short, and without the key."""
        said: Any = "" if body.lstrip().startswith("<") else body  # a proxy's page says nothing
        try:
            said = json.loads(body)
            while isinstance(said, dict):
                said = said.get("error") or said.get("message") or said.get("detail") or ""
        except ValueError:
            pass
        text = str(said).replace(self._key, "[key]") if self._key else str(said)
        return " ".join(text.split())[:300]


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
