"""Holds a reply to a GBNF grammar, through llguidance."""

from collections.abc import Sequence
from functools import lru_cache

import llguidance
import llguidance.hf
import torch
from transformers import PreTrainedTokenizerFast


class Grammars:
    def __init__(self, tokenizer: PreTrainedTokenizerFast, width: int, ends: Sequence[int]) -> None:
        self._tokenizer = llguidance.hf.from_tokenizer(
            tokenizer, n_vocab=max(width, len(tokenizer)), eos_token=list(ends)
        )
        self._compiled = lru_cache(maxsize=16)(self._compile)

    def start(self, grammar: str) -> llguidance.LLMatcher:
        return self._compiled(grammar).deep_copy()

    def encode(self, text: str) -> list[int]:
        """As in the middle of a reply: some tokenizers add a space at the start."""
        return self._tokenizer.tokenize_str(text)

    def _compile(self, grammar: str) -> llguidance.LLMatcher:
        matcher = llguidance.LLMatcher(self._tokenizer, llguidance.grammar_from("gbnf", grammar))
        if matcher.is_error():
            raise ValueError(f"Bad grammar: {matcher.get_error()}")
        return matcher


def forbidden(matcher: llguidance.LLMatcher, width: int) -> torch.Tensor:
    bias = torch.frombuffer(bytearray(matcher.compute_logit_bias()), dtype=torch.uint8)
    return bias[:width] == 0


def completes(matcher: llguidance.LLMatcher, tokens: list[int]) -> bool:
    trial = matcher.deep_copy()
    return trial.try_consume_tokens(tokens) == len(tokens) and trial.is_accepting()


def forced(matcher: llguidance.LLMatcher | None) -> int | None:
    """The next token, where the grammar leaves no choice."""
    tokens = matcher.compute_ff_tokens() if matcher else []
    return tokens[0] if tokens else None
