"""Attention for many texts in one pass, each reading its own slots of one fixed cache."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface, PreTrainedModel
from transformers.cache_utils import DynamicCache, DynamicLayer, DynamicSlidingWindowLayer

from react_ui.models.local.cache import shared_length

_NAME = "react_ui_shared"
_PAGE_TOKENS = 128
_CPU_HAS_BFLOAT16 = bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def page_end(position: int) -> int:
    """A token's attention always spans whole pages, up to the end of its own page.

    Its sums then have the same length whoever shares the pass. That matters, because 8-bit
    rounding can grow a difference in the last digit into another word.
    """
    return (position // _PAGE_TOKENS + 1) * _PAGE_TOKENS


@dataclass(frozen=True)
class Lane:
    """Tokens from one page of a text. `slots` holds the text so far, and ends with theirs."""

    tokens: Sequence[int]
    slots: Sequence[int]

    @property
    def positions(self) -> range:
        return range(len(self.slots) - len(self.tokens), len(self.slots))

    @property
    def own_slots(self) -> Sequence[int]:
        return self.slots[self.positions.start :]


@dataclass
class Store:
    """The keys and values of each layer, as [head, slot, width]."""

    capacity: int
    dtype: torch.dtype
    layers: dict[int, list[torch.Tensor]] = field(default_factory=dict)

    def write(
        self, layer: int, slots: torch.Tensor, states: Sequence[torch.Tensor]
    ) -> list[torch.Tensor]:
        if layer not in self.layers:  # on a CPU, memory is taken only as it is first written
            self.layers[layer] = [
                each.new_empty(len(each), self.capacity, each.shape[2], dtype=self.dtype)
                for each in states
            ]
        for buffer, each in zip(self.layers[layer], states, strict=True):
            buffer.index_copy_(1, slots, each.to(self.dtype))
        return self.layers[layer]


@dataclass
class _Reader:
    """Attends for one lane. What it prepares for the first layer serves the rest."""

    slots: torch.Tensor
    positions: torch.Tensor
    span: int  # how many positions it attends to
    shared: int  # how many of them, from the start, the reader before it has gathered
    _indexes: dict[int, torch.Tensor] = field(default_factory=dict)
    _masks: dict[tuple[int, int | None], torch.Tensor] = field(default_factory=dict)

    def gather(self, cached: torch.Tensor) -> torch.Tensor:
        """Gives [head, position, width], for the positions that are not shared."""
        heads, capacity, width = cached.shape
        if heads not in self._indexes:
            head_starts = torch.arange(heads, device=cached.device)[:, None] * capacity
            self._indexes[heads] = (self.slots[self.shared :] + head_starts).flatten()
        found = cached.flatten(0, 1).index_select(0, self._indexes[heads])
        return found.view(heads, len(self.slots) - self.shared, width)

    def attend(
        self, query: torch.Tensor, gathered: Sequence[torch.Tensor], window: int | None
    ) -> torch.Tensor:
        """Takes and gives [head, token, width], with the query already scaled."""
        (heads, tokens, width), key_heads = query.shape, len(gathered[0])
        keys, values = (each[None, :, : self.span] for each in gathered)
        # Heads that share a key become rows of one product, so the keys are not repeated.
        rows = query.reshape(1, key_heads, -1, width)
        if (shape := (heads // key_heads, window)) not in self._masks:
            self._masks[shape] = self._mask(*shape).to(query.dtype)
        output: torch.Tensor
        if query.is_cpu and query.dtype == torch.bfloat16:  # here the fused kernel is slower
            output = (rows @ keys.mT).add_(self._masks[shape]).softmax(-1) @ values
        else:
            output = scaled_dot_product_attention(rows, keys, values, self._masks[shape], scale=1.0)
        return output.reshape(heads, tokens, -1)

    def _mask(self, heads_a_key: int, window: int | None) -> torch.Tensor:
        back = self.positions[:, None] - torch.arange(self.span, device=self.slots.device)
        hidden = (back < 0) | (back >= (window or self.span))
        return torch.where(hidden, -torch.inf, 0.0).repeat(heads_a_key, 1)


def _readers(lanes: Sequence[Lane], device: torch.device) -> Iterator[_Reader]:
    """Texts mostly begin alike, so each reader only mends what the one before it gathered."""
    spans = [page_end(lane.positions.start) for lane in lanes]
    before: list[int] = []
    for lane, span in zip(lanes, spans, strict=True):
        length = span if before else max(spans)  # the first makes room for the longest
        # Padded with a slot in use, because a mask hides a value only if it is a number.
        slots = [*lane.slots, *[lane.slots[0]] * (length - len(lane.slots))]
        positions = torch.tensor(lane.positions, device=device)
        yield _Reader(
            torch.tensor(slots, device=device), positions, span, shared_length(slots, before)
        )
        before = slots


@dataclass(frozen=True)
class _Layout:
    """Where the tokens of one pass belong."""

    store: Store
    slots: torch.Tensor
    readers: Sequence[_Reader]


def can_share_passes(network: PreTrainedModel) -> bool:
    """Recurrent layers, and attention with terms of its own, must be left to transformers."""
    config = network.config.get_text_config()
    kinds = set(getattr(config, "layer_types", None) or ())
    layers = {type(layer) for layer in DynamicCache(config=config).layers}
    return (
        network.is_backend_compatible()
        and config._attn_implementation == "sdpa"
        and kinds <= {"full_attention", "sliding_attention"}
        and layers <= {DynamicLayer, DynamicSlidingWindowLayer}
    )


def use_shared_attention(network: PreTrainedModel) -> None:
    AttentionInterface.register(_NAME, _attend)
    network.set_attn_implementation(_NAME)


def logits_of(
    network: PreTrainedModel, store: Store, lanes: Sequence[Lane], rows: Sequence[int]
) -> torch.Tensor:
    """One pass. Gives the logits after the tokens numbered `rows`, counting through the lanes."""

    def tensor(numbers: Sequence[int]) -> torch.Tensor:
        return torch.tensor(numbers, device=network.device)

    readers = list(_readers(lanes, network.device))
    slots = tensor([slot for lane in lanes for slot in lane.own_slots])
    output = network(
        input_ids=tensor([token for lane in lanes for token in lane.tokens])[None],
        position_ids=torch.cat([reader.positions for reader in readers])[None],
        use_cache=False,
        logits_to_keep=tensor(rows or [0]),
        layout=_Layout(store, slots, readers),
    )
    logits: torch.Tensor = output.logits[0, : len(rows)]
    return logits


def _attend(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: None,
    *,
    layout: _Layout,
    scaling: float | None = None,
    sliding_window: int | None = None,
    **unused: Any,
) -> tuple[torch.Tensor, None]:
    # All lanes write before any reads, so one may build on what another adds in the same pass.
    cached = layout.store.write(module.layer_idx, layout.slots, (key[0], value[0]))
    dtype = torch.float32 if query.is_cpu and not _CPU_HAS_BFLOAT16 else layout.store.dtype
    scaled = (query[0] * (scaling or query.shape[3] ** -0.5)).to(dtype)
    queries = scaled.split_with_sizes([len(reader.positions) for reader in layout.readers], 1)
    first, *others = layout.readers
    gathered = [first.gather(each).to(dtype) for each in cached]
    outputs = [first.attend(queries[0], gathered, sliding_window)]
    for reader, rows in zip(others, queries[1:], strict=True):
        for buffer, each in zip(gathered, cached, strict=True):
            buffer[:, reader.shared : reader.span] = reader.gather(each)
        outputs.append(reader.attend(rows, gathered, sliding_window))
    output = outputs[0] if len(outputs) == 1 else torch.cat(outputs, 1)
    return output.transpose(0, 1).to(query.dtype, memory_format=torch.contiguous_format)[None], None
