"""Attention for many texts in one pass, each reading its own slots of one fixed cache."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from torch.nn.functional import pad, scaled_dot_product_attention
from transformers import AttentionInterface, PreTrainedModel
from transformers.cache_utils import DynamicCache, DynamicLayer, DynamicSlidingWindowLayer

_NAME = "react_ui_shared"


@dataclass(frozen=True)
class Lane:
    """Tokens of one text that a pass reads. `slots` holds the whole text, and ends with theirs."""

    tokens: Sequence[int]
    slots: Sequence[int]

    @property
    def positions(self) -> range:
        return range(len(self.slots) - len(self.tokens), len(self.slots))

    @property
    def own_slots(self) -> Sequence[int]:
        return self.slots[self.positions.start :]

    def padded_slots(self, length: int) -> list[int]:
        """Padded with a slot in use, because a mask hides a value only if it is a number."""
        return [*self.slots, *[self.slots[0]] * (length - len(self.slots))]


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
class Group:
    """Lanes of one shape, which attend in one product."""

    slots: torch.Tensor  # [lane, position]
    positions: torch.Tensor  # [lane, token]
    _prepared: dict[object, tuple[torch.Tensor, torch.Tensor]] = field(default_factory=dict)

    def attend(
        self, query: torch.Tensor, cached: Sequence[torch.Tensor], window: int | None
    ) -> torch.Tensor:
        """Takes and gives [head, token, width], with the query already scaled."""
        (lanes, tokens), heads, key_heads = self.positions.shape, len(query), len(cached[0])
        if (shape := (heads, key_heads, window)) not in self._prepared:
            self._prepared[shape] = self._prepare(cached[0], heads // key_heads, window)
        index, mask = self._prepared[shape]
        keys, values = (
            each.flatten(0, 1).index_select(0, index).view(lanes, key_heads, -1, each.shape[2])
            for each in cached
        )
        # Heads that share a key become rows of one product, so the keys are not repeated.
        rows = query.unflatten(1, (lanes, tokens)).transpose(0, 1)
        rows = rows.reshape(lanes, key_heads, -1, query.shape[2])
        if query.is_cpu and query.dtype == torch.bfloat16:  # here the fused kernel is slower
            output = (rows @ keys.mT).add_(mask).softmax(-1) @ values
        else:
            output = scaled_dot_product_attention(rows, keys, values, mask, scale=1.0)
        by_lane: torch.Tensor = output.reshape(lanes, heads, tokens, -1)
        return by_lane.transpose(0, 1).flatten(1, 2)

    def _prepare(
        self, keys: torch.Tensor, sharing: int, window: int | None
    ) -> tuple[torch.Tensor, torch.Tensor]:
        head_starts = torch.arange(len(keys), device=keys.device) * keys.shape[1]
        index = (self.slots[:, None] + head_starts[:, None]).flatten()
        back = self.positions[:, :, None] - torch.arange(self.slots.shape[1], device=keys.device)
        hidden = (back < 0) | (back >= (window or keys.shape[1]))
        mask = keys.new_zeros(hidden.shape).masked_fill_(hidden, -torch.inf)
        return index, mask.repeat(1, sharing, 1)[:, None]


@dataclass(frozen=True)
class Layout:
    """Where the tokens of one pass belong. Any that follow the last group are padding."""

    store: Store
    slots: torch.Tensor
    groups: Sequence[Group]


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
    network: PreTrainedModel,
    tokens: torch.Tensor,
    positions: torch.Tensor,
    layout: Layout,
    rows: torch.Tensor | int,
) -> torch.Tensor:
    output = network(
        input_ids=tokens[None],
        position_ids=positions[None],
        use_cache=False,
        logits_to_keep=rows,
        layout=layout,
    )
    logits: torch.Tensor = output.logits[0]
    return logits


def _attend(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: None,
    *,
    layout: Layout,
    scaling: float | None = None,
    sliding_window: int | None = None,
    **unused: Any,
) -> tuple[torch.Tensor, None]:
    # All lanes write before any reads, so one may build on what another adds in the same pass.
    cached = layout.store.write(module.layer_idx, layout.slots, (key[0], value[0]))
    scaled = (query[0] * (scaling or query.shape[3] ** -0.5)).to(layout.store.dtype)
    outputs, start = [], 0
    for group in layout.groups:
        end = start + group.positions.numel()
        outputs.append(group.attend(scaled[:, start:end], cached, sliding_window))
        start = end
    output = outputs[0] if len(outputs) == 1 else torch.cat(outputs, 1)
    if padding := query.shape[2] - start:
        output = pad(output, (0, 0, 0, padding))
    return output.transpose(0, 1).to(query.dtype, memory_format=torch.contiguous_format)[None], None
