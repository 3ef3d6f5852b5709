"""Logits -> the next token."""

import random
from collections.abc import Sequence

import torch
from transformers import RepetitionPenaltyLogitsProcessor, TopPLogitsWarper

from react_ui.errors import ModelError
from react_ui.models.protocol import Request

_GREEDY_BELOW = 1e-4


class Sampler:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._random = random.Random(request.seed)

    def pick(self, logits: torch.Tensor, tokens: Sequence[int]) -> int:
        request = self._request
        if request.repetition_penalty != 1:
            penalise = RepetitionPenaltyLogitsProcessor(request.repetition_penalty)
            logits = penalise(torch.tensor([tokens]), logits[None])[0]
        likeliest = int(logits.numpy().argmax())
        if not logits[likeliest].isfinite():
            raise ModelError(
                "The model's arithmetic overflowed. Try another --precision, or another model."
            )
        if request.temperature < _GREEDY_BELOW:
            return likeliest
        logits = logits / request.temperature
        if request.top_p < 1:
            logits = TopPLogitsWarper(request.top_p)(None, logits[None])[0]
        # One random number, where torch.multinomial would draw one for each word.
        running = logits.softmax(-1).cumsum(-1, dtype=torch.float64)
        return int(torch.searchsorted(running, running[-1] * self._random.random(), right=True))
