"""A model that says what it was told to, for tests and demonstrations."""

import re
import time
from collections.abc import Callable, Generator, Iterable, Sequence

from react_ui.errors import ModelError
from react_ui.models.chat import plain_transcript
from react_ui.models.protocol import Chunk, Message, Request

# About as fine as a real tokenizer, so that labels arrive in pieces.
_TOKEN = re.compile(r" ?[A-Za-z]{1,5}| ?\S|\s")


class ScriptedModel:
    """Plays `turns` in order, or asks a function of the prompt for each turn."""

    name = "scripted"
    device = "script"
    replies_at_once = 1  # its turns are in order

    def __init__(
        self,
        turns: Iterable[str] | Callable[[str], str],
        *,
        seconds_per_token: float = 0.0,
        context_tokens: int = 8192,
    ) -> None:
        self.prompts: list[str] = []
        self.context_tokens = context_tokens
        self._turns = turns if callable(turns) else iter(turns)
        self._seconds_per_token = seconds_per_token

    def count_tokens(self, text: str) -> int:
        return len(_TOKEN.findall(text))

    def render(self, messages: Sequence[Message]) -> str:
        return plain_transcript(messages)

    def generate(self, request: Request) -> Generator[Chunk, None, None]:
        if not request.max_tokens:
            return
        prompt = self.render(request.messages)
        self.prompts.append(prompt)
        turn = self._turns(prompt) if callable(self._turns) else next(self._turns, None)
        if turn is None:
            raise ModelError("The scripted model has no turns left.")
        for token in _TOKEN.findall(turn):
            if self._seconds_per_token:
                time.sleep(self._seconds_per_token)
            yield Chunk(token, tokens=1)
