"""For models whose passes cannot be shared: one text at a time, in transformers' own cache."""

import inspect
from collections.abc import Sequence

import torch
from transformers import DynamicCache, PreTrainedModel

from react_ui.models.local.cache import shared_length
from react_ui.models.local.engine import Logits, Read

_PASS_TOKENS = 128


class PlainEngine:
    """A recurrent layer cannot forget its latest tokens, so all but an addition starts over."""

    most_replies = 1
    rewinds = False

    def __init__(self, network: PreTrainedModel) -> None:
        self.passes = 0
        self._network = network
        self._tokens: Sequence[int] = []
        self._cache: DynamicCache | None = None
        parameters = inspect.signature(network.forward).parameters
        self._cache_name = next(
            name for name in ("cache", "cache_params", "past_key_values") if name in parameters
        )

    def step(self, reads: Sequence[Read]) -> list[Logits | None]:
        [read] = reads
        known = len(self._tokens)
        if not known or shared_length(self._tokens, read.tokens[:-1]) < known:
            known, self._cache = 0, DynamicCache(config=self._network.config)
        tokens = read.tokens[: known + _PASS_TOKENS]
        self._tokens = []  # a pass that fails leaves the cache half written
        with torch.inference_mode():
            output = self._network(
                input_ids=torch.tensor([tokens[known:]], device=self._network.device),
                use_cache=True,
                logits_to_keep=1,
                **{self._cache_name: self._cache},
            )
        self._tokens = tokens
        self.passes += 1
        return [[output.logits[0, -1].cpu().float()] if len(tokens) == len(read.tokens) else None]
