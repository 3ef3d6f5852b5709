"""Writes one reply, a pass at a time."""

import logging
from collections.abc import Collection, Generator, Sequence

import torch

from react_ui.models.local.drafting import Drafter
from react_ui.models.local.engine import Logits, Read
from react_ui.models.local.grammar import Matcher
from react_ui.models.local.sampling import Sampler
from react_ui.models.protocol import Request

_ROWS_REMEMBERED = 24

overrules = logging.getLogger("react_ui.overrules")


class Decoder:
    """Drafts change how many passes a reply takes, never what is written: each token is picked
    from the model's own logits, and a draft counts only where it agrees.
    """

    def __init__(
        self,
        prompt: Sequence[int],
        request: Request,
        matcher: Matcher | None,
        ends: Collection[int],
        drafter: Drafter | None,
    ) -> None:
        self.tokens = list(prompt)
        self.complete = False
        self._matcher, self._ends, self._drafter = matcher, ends, drafter
        self._limit = len(prompt) + request.max_tokens
        self._lead_on = request.lead_on
        self._sampler = Sampler(request)
        self._rows: dict[int, torch.Tensor] = {}  # by the number of tokens that came before

    @property
    def over(self) -> bool:
        return self.complete or len(self.tokens) >= self._limit

    def advance(self, sharing: int) -> Generator[Read, Logits, list[int]]:
        """The tokens that one pass settles, while `sharing` replies are being written."""
        start, matcher = len(self.tokens), self._matcher
        while matcher and not self.over and (token := matcher.forced()) is not None:
            self._write(token)
        if self.over:
            return self.tokens[start:]
        room = self._limit - len(self.tokens) - 1
        draft = self._drafter.draft(self.tokens, matcher, room, sharing) if self._drafter else []
        rows = yield Read(self.tokens + draft, len(draft) + 1)
        for row, guess in zip(rows, [*draft, None], strict=True):
            token = matcher.forced() if matcher else None
            settled = self._pick(row) if token is None else [token]
            for each in settled[: self._limit - len(self.tokens)]:
                self._write(each)
            if settled != [guess] or self.complete:
                break
        return self.tokens[start:]

    def logits_after(self, tokens: Sequence[int]) -> Generator[Read, Logits, torch.Tensor]:
        """For a start of what was just written, or else for a road not taken."""
        if len(tokens) in self._rows and self.tokens[: len(tokens)] == tokens:
            return self._rows[len(tokens)]
        return (yield Read(tokens))[0]

    def _pick(self, row: torch.Tensor) -> list[int]:
        self._rows[len(self.tokens)] = row.clone()  # or it would keep the whole pass's logits
        if len(self._rows) > _ROWS_REMEMBERED:
            del self._rows[min(self._rows)]
        wanted = self._sampler.pick(row, self.tokens)
        # Asking about one token is far quicker than working out the whole mask.
        if not self._matcher or self._matcher.allows(wanted):
            return [wanted]
        if wanted in self._ends and (tokens := self._matcher.lead_on(self._lead_on)):
            return tokens  # the next likeliest word would only set it rambling
        token = self._sampler.pick(self._matcher.mask(row), self.tokens)
        if overrules.isEnabledFor(logging.DEBUG):
            text, chance = self._matcher.text, float(row.softmax(-1)[wanted])
            texts = text(self.tokens[-12:]), text([wanted]), text([token])
            overrules.debug("After %r the grammar changed %r to %r (%.2f)", *texts, chance)
        return [token]

    def _write(self, token: int) -> None:
        if token in self._ends:
            self.complete = True
            return
        self.tokens.append(token)
        if self._matcher:
            self._matcher.consume(token)
            self.complete = self._matcher.finished()
