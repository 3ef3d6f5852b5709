"""Logits -> the next token."""

from collections.abc import Sequence

import llguidance
import torch
from transformers import RepetitionPenaltyLogitsProcessor, TopPLogitsWarper

from react_ui.models.local.grammar import forbidden
from react_ui.models.protocol import Request

_GREEDY_BELOW = 1e-4


class Sampler:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._random = torch.Generator()
        if request.seed is None:
            self._random.seed()
        else:
            self._random.manual_seed(request.seed)

    def pick(
        self, logits: torch.Tensor, tokens: Sequence[int], matcher: llguidance.LLMatcher | None
    ) -> int:
        request = self._request
        if request.repetition_penalty != 1:
            penalise = RepetitionPenaltyLogitsProcessor(request.repetition_penalty)
            logits = penalise(torch.tensor([tokens]), logits[None])[0]
        if matcher:
            logits = logits.masked_fill(forbidden(matcher, len(logits)), -torch.inf)
        if request.temperature < _GREEDY_BELOW:
            return int(logits.numpy().argmax())
        logits = logits / request.temperature
        if request.top_p < 1:
            logits = TopPLogitsWarper(request.top_p)(None, logits[None])[0]
        return int(torch.multinomial(logits.softmax(-1), 1, generator=self._random))
