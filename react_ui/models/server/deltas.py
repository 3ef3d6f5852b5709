"""A server's stream of deltas -> Chunks."""

import json
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import llguidance
from openai.types.chat import ChatCompletionChunk
from openai.types.chat.chat_completion_chunk import ChoiceDeltaToolCall

from react_ui.errors import ModelError
from react_ui.models.protocol import Chunk, ToolCall


@dataclass
class _CallSoFar:
    index: int | None
    id: str | None
    name: str
    arguments: str = ""


class Deltas:
    """`grammar` is checked here too, because llama.cpp drops one that it dislikes in silence."""

    def __init__(self, grammar: str | None) -> None:
        self._matcher = _matcher(grammar).deep_copy() if grammar else None
        self._finish: str | None = None
        self._pieces = 0
        self._tokens = 0  # as the server counts them; a piece may hold several
        self._has_text = False
        self._calls: list[_CallSoFar] = []

    def add(self, event: ChatCompletionChunk) -> Chunk | None:
        self._tokens = (event.usage and event.usage.completion_tokens) or self._tokens
        if not event.choices:
            return None
        self._finish = event.choices[0].finish_reason or self._finish
        if not (delta := event.choices[0].delta):
            return None
        extra = delta.model_extra or {}
        reasoning = extra.get("reasoning_content") or extra.get("reasoning")
        reasoning = _text_of(reasoning) + _text_of(delta.content, "thinking")
        text = _text_of(delta.content, "text") + (delta.refusal or "")
        for part in delta.tool_calls or ():
            self._add_to_call(part)
        if not (text or reasoning or delta.tool_calls):
            return None
        self._pieces += 1
        free = self._breaks_grammar(text)
        return Chunk(text, 1, reasoning=reasoning, notices=("no_grammar",) if free else ())

    def end(self) -> Chunk:
        if self._finish in (None, "abort", "error"):
            raise ModelError("The model server's reply broke off before its end. Try again.")
        if self._finish == "content_filter":
            raise ModelError("The model server's content filter stopped this reply.")
        return Chunk(
            tokens=max(self._tokens - self._pieces, 0),
            cut_off=self._finish == "length",
            calls=tuple(ToolCall(call.name, call.arguments) for call in self._calls),
        )

    def _add_to_call(self, part: ChoiceDeltaToolCall) -> None:
        """OpenAI sends each call in pieces. Ollama sends them whole, at times all as index 0."""
        if not part.function:
            return
        call = next((each for each in reversed(self._calls) if each.index == part.index), None)
        if not call or (part.function.name and (not part.id or part.id != call.id)):
            call = _CallSoFar(part.index, part.id, part.function.name or "")
            self._calls.append(call)
        piece: object = part.function.arguments or ""
        call.arguments += piece if isinstance(piece, str) else json.dumps(piece, ensure_ascii=False)

    def _breaks_grammar(self, text: str) -> bool:
        text = text if self._has_text else text.lstrip()  # reasoning leaves blank lines behind
        self._has_text |= bool(text)
        if not self._matcher or self._matcher.consume_tokens(list(text.encode(errors="replace"))):
            return False
        self._matcher = None
        return True


@lru_cache(maxsize=16)
def _matcher(grammar: str) -> llguidance.LLMatcher:
    gbnf = llguidance.grammar_from("gbnf", grammar)
    return llguidance.LLMatcher(llguidance.LLTokenizer("byte"), gbnf, log_level=0)


def _text_of(content: Any, kind: str = "text") -> str:
    """Mistral sends a list of typed parts where others send a string."""
    if isinstance(content, list):
        return "".join(_text_of(part.get(kind)) for part in content if part.get("type") == kind)
    return content if isinstance(content, str) and kind == "text" else ""
