"""The key-value cache: it grows in place, rewinds for free, and remembers other prompts."""

from collections import OrderedDict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from transformers import PreTrainedConfig
from transformers.cache_utils import Cache, DynamicCache, DynamicLayer, DynamicSlidingWindowLayer

BLOCK_TOKENS = 16


def shared_length(a: Sequence[int], b: Sequence[int]) -> int:
    length = min(len(a), len(b))
    if a[:length] == b[:length]:
        return length
    return int(np.argmin(np.equal(a[:length], b[:length])))


def can_rewind(config: PreTrainedConfig) -> bool:
    """A recurrent layer, unlike an attention layer, cannot forget its latest tokens."""
    kinds = {type(layer) for layer in DynamicCache(config=config).layers}
    return kinds <= {DynamicLayer, DynamicSlidingWindowLayer}


class InPlaceLayer(DynamicLayer):
    """Keeps every token, even for a sliding window: the model's mask applies the window."""

    def __init__(self, capacity: int) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.capacity = capacity
        self.length = 0
        self.buffers: list[torch.Tensor] = []

    def update(
        self, key_states: torch.Tensor, value_states: torch.Tensor, *args: Any, **kwargs: Any
    ) -> tuple[torch.Tensor, torch.Tensor]:
        if not self.buffers:  # on a CPU, memory is taken only as it is first written
            self.buffers = [self._allocate(each) for each in (key_states, value_states)]
            self.is_initialized = True
        start, self.length = self.length, self.length + key_states.shape[2]
        self.keys = self._write(self.buffers[0], key_states, start)
        self.values = self._write(self.buffers[1], value_states, start)
        return self.keys, self.values

    def get_seq_length(self) -> int:
        return self.length

    def block(self, start: int) -> list[torch.Tensor]:
        return [buffer[:, :, start : start + BLOCK_TOKENS] for buffer in self.buffers]

    def _allocate(self, states: torch.Tensor) -> torch.Tensor:
        return states.new_empty(*states.shape[:2], self.capacity, states.shape[3])

    def _write(self, buffer: torch.Tensor, states: torch.Tensor, start: int) -> torch.Tensor:
        buffer[:, :, start : self.length] = states
        return buffer[:, :, : self.length]


class PrefixCache:
    """One live sequence, and blocks of those it replaced, the least recently used going first."""

    def __init__(self, layer: type[InPlaceLayer], capacity: int, parked_bytes: int) -> None:
        self.tokens: list[int] = []
        self.layers = Cache(layer_class_to_replicate=partial(layer, capacity))  # type: ignore[arg-type]
        self._parked_bytes = parked_bytes
        self._parked: OrderedDict[int, list[torch.Tensor]] = OrderedDict()

    def seek(self, tokens: Sequence[int], park: bool) -> None:
        """Comes to hold the longest known start of `tokens`."""
        length = shared_length(self.tokens, tokens)
        if park:
            # Held first, so that parking cannot evict them. They stay parked, since a word
            # problem leaves the system prompt for its blank page and comes straight back.
            found = {}
            for start, key in _blocks(tokens, length):
                if key not in self._parked:
                    break
                found[start] = self._parked[key]
            self._park(length)
            for start, block in found.items():
                length = start + BLOCK_TOKENS
                for view, saved in zip(self._views(start), block, strict=True):
                    view.copy_(saved)
        self.tokens = list(tokens[:length])
        for layer in self._layers():
            layer.length = length

    def _park(self, first: int) -> None:
        # Later blocks go in first and so leave first: they are of no use without earlier ones.
        for start, key in reversed(list(_blocks(self.tokens, first))):
            block = self._parked.pop(key, []) or [view.clone() for view in self._views(start)]
            self._parked[key] = block
            room = self._parked_bytes // sum(each.nbytes for each in block)
            while len(self._parked) > room:
                self._parked.popitem(last=False)

    def _views(self, start: int) -> list[torch.Tensor]:
        return [view for layer in self._layers() for view in layer.block(start)]

    def _layers(self) -> list[InPlaceLayer]:
        return [layer for layer in self.layers.layers if isinstance(layer, InPlaceLayer)]


class AppendOnlyCache:
    """For models with recurrent layers: any change but an addition starts over."""

    def __init__(self, config: PreTrainedConfig) -> None:
        self._config = config
        self.tokens: list[int] = []
        self.layers: Cache = DynamicCache(config=config)

    def seek(self, tokens: Sequence[int], park: bool) -> None:
        if not self.tokens or shared_length(self.tokens, tokens) < len(self.tokens):
            self.tokens, self.layers = [], DynamicCache(config=self._config)


def _blocks(tokens: Sequence[int], first: int) -> Iterator[tuple[int, int]]:
    """Each whole block from the one holding `first`: its start, and a key to all up to its end."""
    key = 0
    for start in range(0, len(tokens) - BLOCK_TOKENS + 1, BLOCK_TOKENS):
        key = hash((key, *tokens[start : start + BLOCK_TOKENS]))
        if start + BLOCK_TOKENS > first:
            yield start, key
