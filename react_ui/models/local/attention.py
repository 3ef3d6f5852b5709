"""Attention whose rounding does not depend on how many tokens share a pass.

With 8-bit inputs a difference in the last digit can grow into another word, so the same question
would get other answers depending on what was cached or drafted. Torch's fused kernel has such
differences; its plain matrix product, from four rows up, does not, and on a CPU is as fast.
"""

from typing import Any

import torch
from transformers import AttentionInterface, AttentionMaskInterface, PreTrainedModel
from transformers.masking_utils import eager_mask

_NAME = "react_ui_steady"
_FEWEST_ROWS = 4


def use_steady_attention(network: PreTrainedModel) -> None:
    if network.config._attn_implementation == "sdpa":  # others have terms that this lacks
        AttentionInterface.register(_NAME, _attend)
        AttentionMaskInterface.register(_NAME, eager_mask)
        network.set_attn_implementation(_NAME)


def _attend(
    module: torch.nn.Module,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: torch.Tensor,
    scaling: float | None = None,
    **unused: Any,
) -> tuple[torch.Tensor, None]:
    _, heads, tokens, width = query.shape
    # Heads that share a key become rows of one product, so the keys are not copied.
    rows = (query[0] * (scaling or width**-0.5)).reshape(key.shape[1], -1, width)
    count = rows.shape[1]
    if count < _FEWEST_ROWS:
        rows = torch.nn.functional.pad(rows, (0, 0, 0, _FEWEST_ROWS - count))
    scores = torch.bmm(rows, key[0].mT)
    scores[:, :count].unflatten(1, (-1, tokens)).add_(attention_mask)
    output = torch.bmm(scores.softmax(-1), value[0])[:, :count]
    return output.reshape(1, heads, tokens, -1).transpose(1, 2), None
