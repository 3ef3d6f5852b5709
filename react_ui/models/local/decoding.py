"""The decoding loop. It works only while it is pulled."""

from collections import deque
from collections.abc import Collection, Generator, Sequence

import llguidance
import torch

from react_ui.models.local.drafting import Drafter, Guesses
from react_ui.models.local.engine import Engine
from react_ui.models.local.grammar import completes, forced
from react_ui.models.local.sampling import Sampler
from react_ui.models.protocol import Request

_ROWS_REMEMBERED = 64
_TOKENS_TO_END_IN = 64


class Decoder:
    """Writes one reply. Drafts change how many passes that takes, never what is written:
    each token is picked from the model's own logits, and a draft counts only where it agrees.
    """

    def __init__(
        self,
        engine: Engine,
        prompt: Sequence[int],
        request: Request,
        matcher: llguidance.LLMatcher | None,
        ends: Collection[int],
        endings: Sequence[list[int]],
        phrases: Guesses,
    ) -> None:
        self.tokens = list(prompt)
        self.complete = False
        self._engine, self._matcher, self._ends = engine, matcher, ends
        self._limit = len(prompt) + request.max_tokens
        self._endings = endings
        reserve = min(_TOKENS_TO_END_IN, request.max_tokens // 2) if endings else 0
        self._end_from = self._limit - reserve
        self._sampler = Sampler(request)
        self._drafter = Drafter(ends, phrases)
        self._rows: deque[torch.Tensor] = deque(maxlen=_ROWS_REMEMBERED)
        self._identity = object()

    @property
    def over(self) -> bool:
        return self.complete or len(self.tokens) >= self._limit

    def advance(self) -> Generator[None, None, list[int]]:
        """The tokens that one pass settles."""
        start, matcher = len(self.tokens), self._matcher
        if matcher and start >= self._end_from and (ending := self._end(matcher)):
            return ending
        most = self._end_from - start - 1 if self._engine.rewinds else 0
        draft = self._drafter.draft(self.tokens, matcher, most)
        rows = yield from self._engine.logits(self.tokens + draft, len(draft) + 1, self._identity)
        for row, guess in zip(rows, [*draft, None], strict=True):
            token = forced(matcher)
            if token is None:
                token = self._sampler.pick(row, self.tokens, matcher)
            if token in self._ends:
                self.complete = True
                break
            self.tokens.append(token)
            self._rows.append(row)
            if matcher:
                matcher.consume_token(token)
                self.complete = matcher.is_stopped()
            if token != guess or self.complete:
                break
        return self.tokens[start:]

    def _end(self, matcher: llguidance.LLMatcher) -> list[int]:
        """Makes the reply whole, if it is not, before its tokens run out."""
        room = self._limit - len(self.tokens)
        for ending in () if matcher.is_accepting() else self._endings:
            if len(ending) <= room and completes(matcher, ending):
                matcher.consume_tokens(ending)
                self.tokens += ending
                self._rows.clear()
                self.complete = matcher.is_stopped()
                return ending
        return []

    def logits_after(self, tokens: Sequence[int]) -> Generator[None, None, torch.Tensor]:
        """For a start of what was just written, or else for a road not taken."""
        back = len(self.tokens) - len(tokens)
        if 0 < back <= len(self._rows) and self.tokens[:-back] == tokens:
            return self._rows[-back]
        return (yield from self._engine.logits(tokens, 1, self._identity))[0]
