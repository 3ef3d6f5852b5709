"""Attention for 8-bit models on a CPU, over a cache that is laid out in pages.

oneDNN's bfloat16 products are two to three times as fast as torch's fused attention, but copy
whatever is not contiguous. With pages outermost, the part of the cache in use always is.

Pages also keep each sum the same length however many tokens share a pass. That matters, because
8-bit rounding can grow a difference in the last digit into another word.
"""

from typing import Any

import torch
from torch.nn.functional import pad
from transformers import AttentionInterface, AttentionMaskInterface, PreTrainedModel
from transformers.masking_utils import eager_mask

from react_ui.models.local.cache import BLOCK_TOKENS, InPlaceLayer

PAGED = "react_ui_paged"
_PAGE_TOKENS = 8 * BLOCK_TOKENS
_FEWEST_ROWS = 4  # fewer go to another kernel, which rounds differently


def use_paged_attention(network: PreTrainedModel) -> None:
    if network.config._attn_implementation == "sdpa":  # others have terms that this lacks
        AttentionInterface.register(PAGED, _attend)
        AttentionMaskInterface.register(PAGED, eager_mask)
        network.set_attn_implementation(PAGED)


def _pages(tokens: int) -> int:
    return -(-tokens // _PAGE_TOKENS)


class PagedLayer(InPlaceLayer):
    """Its buffers are [page, head, token, width]."""

    def block(self, start: int) -> list[torch.Tensor]:
        page, at = divmod(start, _PAGE_TOKENS)
        return [buffer[page, :, at : at + BLOCK_TOKENS] for buffer in self.buffers]

    def _allocate(self, states: torch.Tensor) -> torch.Tensor:
        dtype = torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else states.dtype
        shape = (_pages(self.capacity), states.shape[1], _PAGE_TOKENS, states.shape[3])
        return torch.empty(shape, dtype=dtype)

    def _write(self, buffer: torch.Tensor, states: torch.Tensor, start: int) -> torch.Tensor:
        for page in range(start // _PAGE_TOKENS, _pages(self.length)):
            first = page * _PAGE_TOKENS
            low, high = max(start, first), min(self.length, first + _PAGE_TOKENS)
            if low == first:
                buffer[page].zero_()  # the mask hides what is unwritten only if it is a number
            buffer[page, :, low - first : high - first] = states[0, :, low - start : high - start]
        return buffer[: _pages(self.length)]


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
    pages, key_heads, page_tokens, _ = key.shape
    spare_rows, spare_keys = max(_FEWEST_ROWS - tokens, 0), -attention_mask.shape[3] % page_tokens
    query = pad(query[0] * (scaling or width**-0.5), (0, 0, 0, spare_rows))
    mask = pad(attention_mask[0, 0], (0, spare_keys, 0, spare_rows), value=-1e30)
    # Heads that share a key become rows of one product, so the keys are not copied.
    rows = query.to(key.dtype).reshape(key_heads, -1, width)
    by_page = (rows @ key.mT).view(pages, heads, -1, page_tokens)
    scores = torch.empty(heads, len(mask), pages, page_tokens).copy_(by_page.permute(1, 2, 0, 3))
    weights = scores.flatten(2).add_(mask).softmax(-1).view_as(scores)
    by_page.copy_(weights.permute(2, 0, 1, 3))
    output = (by_page.view(pages, key_heads, -1, page_tokens) @ value).sum(0, dtype=torch.float32)
    return output.view(1, heads, len(mask), -1)[:, :, :tokens].transpose(1, 2), None
