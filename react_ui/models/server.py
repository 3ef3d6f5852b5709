"""A model on an OpenAI-compatible server. Nothing here imports torch."""

import asyncio
import json
from collections.abc import Callable, Generator, Sequence
from contextlib import aclosing
from queue import SimpleQueue
from typing import Any

from react_ui.errors import ModelError
from react_ui.models.chat import plain_transcript, to_wire
from react_ui.models.connection import Connection, Refused, in_background
from react_ui.models.counting import token_counter
from react_ui.models.protocol import Chunk, Message, Request
from react_ui.models.sharing.relay import News, relayed

_ASSUMED_CONTEXT = 4096  # Ollama's default, past which it drops old messages without a word
_TEMPLATE_ALLOWANCE = 128  # the server adds its chat template, which is not counted here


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
        self.name = model or ""
        self._connection = Connection(base_url, api_key)
        self._stated_context = context_tokens
        self._card: dict[str, Any] = {}  # the server's description of the model
        self._introduced = False
        try:
            in_background(self._introduce()).result()
        except ModelError:
            # With a name we can start before the server does, and ask again at the first turn.
            if not model:
                raise
        self._count = token_counter(self._card.get("root") or self.name)

    @property
    def context_tokens(self) -> int:
        reported = self._card.get("max_model_len") or (self._card.get("meta") or {}).get("n_ctx")
        return self._stated_context or int(reported or _ASSUMED_CONTEXT) - _TEMPLATE_ALLOWANCE

    def count_tokens(self, text: str) -> int:
        return self._count(text)

    def render(self, messages: Sequence[Message]) -> str:
        return plain_transcript(messages)

    def generate(self, request: Request) -> Generator[Chunk, None, None]:
        if not request.max_tokens:
            return
        news: SimpleQueue[News] = SimpleQueue()
        work = in_background(self._write(request, news.put))
        work.add_done_callback(
            lambda done: news.put(None if done.cancelled() else done.exception())
        )
        try:
            yield from relayed(news)
        finally:
            work.cancel()  # this drops the connection, which is how a server is told to stop

    async def _introduce(self) -> None:
        cards = await self._connection.models()
        names = [str(card.get("id")) for card in cards]
        if not self.name and len(names) != 1:
            offered = f" It offers: {', '.join(names[:20])}." if names else ""
            raise ModelError(f"Name the server's model with --model or REACT_UI_MODEL.{offered}")
        self.name = self.name or names[0]
        # A server with one model may answer to any name, as llama.cpp does.
        lone = cards[0] if len(cards) == 1 else {}
        self._card = cards[names.index(self.name)] if self.name in names else lone
        self._introduced = True

    async def _write(self, request: Request, tell: Callable[[Chunk], None]) -> None:
        if not self._introduced:
            await asyncio.gather(self._introduce(), return_exceptions=True)
        body = {
            "model": self.name,
            "messages": to_wire(request.messages, ["tools"])[0],
            "max_tokens": request.max_tokens,
            "temperature": request.temperature,
            "top_p": request.top_p,
            "stream": True,
            **({"seed": request.seed} if request.seed is not None else {}),
            **({"stop": list(request.stop)} if request.stop else {}),
        }
        try:
            await self._stream(body | self._extras(request), tell)
        except Refused:
            await self._stream(body, tell)

    def _extras(self, request: Request) -> dict[str, Any]:
        """What only some servers take. Others may refuse a field that they do not know."""
        extras: dict[str, Any] = {"stream_options": {"include_usage": True}}
        software = self._card.get("owned_by")
        if software == "vllm":
            extras["repetition_penalty"] = request.repetition_penalty
            extras["structured_outputs"] = request.grammar and {"grammar": request.grammar}
        elif software == "llamacpp":
            extras["repeat_penalty"] = request.repetition_penalty
            extras["grammar"] = request.grammar
        if software in ("vllm", "llamacpp"):
            extras["chat_template_kwargs"] = {"enable_thinking": False}
        return {name: value for name, value in extras.items() if value}

    async def _stream(self, body: dict[str, Any], tell: Callable[[Chunk], None]) -> None:
        reply = _Reply()
        async with aclosing(self._connection.events(body)) as events:
            async for data in events:
                if data == "[DONE]":
                    reply.finish = reply.finish or "stop"
                    break
                try:
                    event = json.loads(data)
                    if event.get("error"):
                        raise ModelError(f"The model server failed: {self._connection.quote(data)}")
                    if text := reply.add(event):
                        tell(Chunk(text, tokens=1))
                except (ValueError, TypeError, AttributeError):
                    raise ModelError("The model server sent a reply that cannot be read.") from None
        if reply.finish in (None, "abort", "error"):
            raise ModelError("The model server's reply broke off before its end. Try again.")
        if reply.finish == "content_filter":
            raise ModelError("The model server's content filter stopped this reply.")
        tell(Chunk(tokens=max(reply.tokens - reply.pieces, 0), cut_off=reply.finish == "length"))


class _Reply:
    def __init__(self) -> None:
        self.finish: str | None = None
        self.pieces = 0
        self.tokens = 0  # as the server counts them; a piece may hold several
        self._thinking = False

    def add(self, event: dict[str, Any]) -> str:
        """The new text. Reasoning that the server split off goes back in its think block."""
        self.tokens = (event.get("usage") or {}).get("completion_tokens") or self.tokens
        text = ""
        for choice in (event.get("choices") or [])[:1]:
            self.finish = choice.get("finish_reason") or self.finish
            delta = choice.get("delta") or {}
            if reasoning := delta.get("reasoning_content") or delta.get("reasoning"):
                text += reasoning if self._thinking else "<think>" + reasoning
                self._thinking = True
            if content := delta.get("content"):
                text += "</think>\n" + content if self._thinking else content
                self._thinking = False
        self.pieces += bool(text)
        return text
