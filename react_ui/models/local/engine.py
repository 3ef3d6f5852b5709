"""Tokens -> logits, computing only what the cache lacks."""

import inspect
import time
from collections.abc import Generator, Sequence

import torch
from transformers import PreTrainedModel

from react_ui.models.local.attention import PAGED, PagedLayer
from react_ui.models.local.cache import AppendOnlyCache, InPlaceLayer, PrefixCache, can_rewind

_PARKED_BYTES = 2**30
_PASS_SECONDS = 0.5  # a pass cannot be interrupted, and Stop must take under a second
_FEWEST_PASS_TOKENS = 16


class Engine:
    """Replies may take turns: each pass finds the cache as it is, and holds nothing after."""

    def __init__(self, network: PreTrainedModel, context_tokens: int) -> None:
        self.network = network
        self.rewinds = can_rewind(network.config)
        self.passes = 0
        layer = PagedLayer if network.config._attn_implementation == PAGED else InPlaceLayer
        self._cache = (
            PrefixCache(layer, context_tokens, _PARKED_BYTES)
            if self.rewinds
            else AppendOnlyCache(network.config)
        )
        self._reader: object = None
        self._pass_tokens = 2 * _FEWEST_PASS_TOKENS
        self._most_pass_tokens = 256 if network.device.type == "cpu" else 2048
        parameters = inspect.signature(network.forward).parameters
        self._cache_name = next(
            name for name in ("cache", "cache_params", "past_key_values") if name in parameters
        )

    def logits(
        self, tokens: Sequence[int], rows: int, reader: object
    ) -> Generator[None, None, torch.Tensor]:
        """What follows each of the last `rows` tokens. Yields between the passes of a long read.

        What a new `reader` displaces is kept; what the same one displaces was a failed guess.
        """
        while True:
            with torch.inference_mode():
                cache = self._cache
                cache.seek(tokens[:-rows], park=reader is not self._reader)
                self._reader = reader
                unread = tokens[len(cache.tokens) :]
                if len(unread) <= self._pass_tokens + rows:
                    return self._pass(unread, rows).float().cpu()
                started = time.perf_counter()
                self._pass(unread[: self._pass_tokens], 1).cpu()
                fitting = int(self._pass_tokens * _PASS_SECONDS / (time.perf_counter() - started))
                # Whole multiples, because each new shape has its kernels compiled.
                fitting -= fitting % _FEWEST_PASS_TOKENS
                self._pass_tokens = min(max(fitting, _FEWEST_PASS_TOKENS), self._most_pass_tokens)
            yield

    def _pass(self, tokens: Sequence[int], rows: int) -> torch.Tensor:
        # A pass that fails leaves layers half written, so the cache claims nothing until it ends.
        known, self._cache.tokens = self._cache.tokens, []
        output = self.network(
            input_ids=torch.tensor([tokens], device=self.network.device),
            use_cache=True,
            logits_to_keep=rows,
            **{self._cache_name: self._cache.layers},
        )
        self._cache.tokens = [*known, *tokens]
        self.passes += 1
        logits: torch.Tensor = output.logits[0, -rows:]
        return logits
