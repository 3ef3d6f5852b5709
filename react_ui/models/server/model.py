"""A server's model, behind the Model protocol."""

import asyncio
import logging
from collections.abc import Callable, Generator, Sequence
from contextlib import aclosing, suppress
from queue import SimpleQueue
from typing import Any

from react_ui.errors import ModelError
from react_ui.models.chat import plain_transcript
from react_ui.models.protocol import Chunk, Message, ModelAbsent, Request
from react_ui.models.server.connection import Connection, RequestRefused, in_background
from react_ui.models.server.counting import estimate_tokens, token_counter
from react_ui.models.server.deltas import Deltas
from react_ui.models.server.discovery import Offer, chat_models, discover
from react_ui.models.server.fields import GRAMMAR_FIELDS, body_for, to_leave_out
from react_ui.models.sharing.relay import News, relayed

_ASSUMED_CONTEXT = 4096  # Ollama's default, past which it drops old messages without a word
_TEMPLATE_ALLOWANCE = 128  # the server adds its chat template, which is not counted here
_GREETING = Request([{"role": "user", "content": "Hi"}], max_tokens=1)

_log = logging.getLogger(__name__)
_Tell = Callable[[Chunk], None]


def list_models(base_url: str, api_key: str | None = None) -> list[str]:
    """The names of a server's chat models. Raises ModelError if it cannot be asked."""
    return chat_models(in_background(Connection(base_url, api_key).models()).result())


class ServerModel:
    """Any number of threads may generate at once: the server does the sharing."""

    device = "server"
    replies_at_once = 5

    def __init__(
        self,
        base_url: str,
        model: str | None = None,
        api_key: str | None = None,
        context_tokens: int | None = None,
    ) -> None:
        self._connection = Connection(base_url, api_key)
        self._stated_context = context_tokens
        self._offer = Offer(model or "")
        self._found = False
        self._finding = asyncio.Lock()
        self._refused: frozenset[str] = frozenset()
        self._count: Callable[[str], int] = estimate_tokens
        try:
            in_background(self._find()).result()
        except ModelError:
            if not model:  # with a name it may start before its server, and look again later
                raise

    @property
    def name(self) -> str:
        return self._offer.name

    @property
    def context_tokens(self) -> int:
        reported = self._offer.context_tokens or _ASSUMED_CONTEXT
        return self._stated_context or reported - _TEMPLATE_ALLOWANCE

    def count_tokens(self, text: str) -> int:
        return self._count(text)

    def render(self, messages: Sequence[Message]) -> str:
        return plain_transcript(messages)

    def generate(self, request: Request) -> Generator[Chunk, None, None]:
        """A request for no tokens only makes sure that the model is there."""
        news: SimpleQueue[News] = SimpleQueue()
        work = in_background(self._write(request, news.put))
        work.add_done_callback(
            lambda done: news.put(None if done.cancelled() else done.exception())
        )
        try:
            yield from relayed(news)
        finally:
            work.cancel()  # this drops the connection, which is how a server is told to stop

    async def _find(self) -> None:
        async with self._finding:
            if self._found:
                return
            self._offer, self._refused = await discover(self._connection, self.name), frozenset()
            if unlisted := self._offer.unlisted:
                try:
                    await self._ask(_GREETING, lambda chunk: None)
                except (RequestRefused, ModelAbsent):
                    raise unlisted from None
            elif self._offer.may_be_unloaded:
                with suppress(RequestRefused):
                    await self._ask(_GREETING, lambda chunk: None)
                self._offer = await discover(self._connection, self.name)
            self._count = await asyncio.to_thread(token_counter, self._offer.source or self.name)
            self._found = True

    async def _write(self, request: Request, tell: _Tell) -> None:
        await self._find()
        try:
            if request.max_tokens:
                await self._ask(request, tell)
        except ModelAbsent:
            self._found = False  # it may come back with another context, or other options
            raise

    async def _ask(self, request: Request, tell: _Tell) -> None:
        """Asks again with less, for as long as a refusal leaves something to take away."""
        refused, first_refusal = self._refused, None
        while True:
            body = body_for(request, self._offer, refused)
            try:
                return await self._stream(request, body, refused, tell)
            except RequestRefused as refusal:
                first_refusal = first_refusal or refusal
                if not (left_out := to_leave_out(body, refusal.complaint)):
                    raise first_refusal from None
                refused |= left_out

    async def _stream(
        self, request: Request, body: dict[str, Any], refused: frozenset[str], tell: _Tell
    ) -> None:
        takes_grammar = self._offer.software in ("vllm", "llamacpp")
        lost = request.grammar and takes_grammar and body.keys().isdisjoint(GRAMMAR_FIELDS)
        deltas, begun = Deltas(None if lost else request.grammar), False
        try:
            async with aclosing(self._connection.chat(body)) as events:
                async for event in events:
                    if not (chunk := deltas.add(event)):
                        continue
                    if not begun and chunk.reasoning and "grammar" in body:
                        # Its template always reasons, so the whole turn would land in there.
                        raise RequestRefused("The model server cannot use the grammar.", "grammar")
                    if not begun:
                        self._remember(refused)
                        tell(Chunk(notices=("no_grammar",) if lost else ()))
                    begun = True
                    tell(chunk)
        except (ValueError, TypeError, AttributeError):
            raise ModelError("The model server sent a reply that cannot be read.") from None
        tell(deltas.end())

    def _remember(self, refused: frozenset[str]) -> None:
        """Only once leaving them out has worked: the fault may have lain elsewhere."""
        if new := ", ".join(sorted(refused - self._refused)):
            _log.warning(
                "%s did not take %s, so the app does without.", self._connection.server, new
            )
            self._refused |= refused
