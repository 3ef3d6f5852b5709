"""Holds a reply to a GBNF grammar, through llguidance."""

from collections.abc import Sequence
from functools import lru_cache

import llguidance
import llguidance.hf
import torch
from transformers import PreTrainedTokenizerFast


class Matcher:
    """Follows one reply through its grammar."""

    def __init__(self, matcher: llguidance.LLMatcher, tokenizer: llguidance.LLTokenizer) -> None:
        self._matcher, self._tokenizer = matcher, tokenizer
        [self._letter] = tokenizer.tokenize_str("a")

    def allows(self, token: int) -> bool:
        if token in self._tokenizer.eos_tokens:
            return self._matcher.is_accepting()
        return self._matcher.validate_tokens([token]) == 1

    def mask(self, logits: torch.Tensor) -> torch.Tensor:
        return logits.masked_fill(self._allowed()[: len(logits)] == 0, -torch.inf)

    def forced(self) -> int | None:
        """The next token, where the grammar leaves no choice."""
        tokens = self._matcher.compute_ff_tokens()
        return tokens[0] if tokens else None

    def lead_on(self, text: str) -> list[int]:
        """The tokens of `text`, if the grammar allows them here."""
        tokens = self._tokenizer.tokenize_str(text)
        return tokens if self._matcher.validate_tokens(tokens) == len(tokens) else []

    def consume(self, token: int) -> None:
        self._matcher.consume_token(token)

    def rewind(self, tokens: int) -> None:
        self._matcher.rollback(tokens)

    def finished(self) -> bool:
        """The reply is whole and only white space could follow, which is not worth a pass."""
        if self._matcher.is_stopped():
            return True
        if not self._matcher.is_accepting() or self.allows(self._letter):
            return False
        following = set(self._allowed().nonzero().flatten().tolist())
        return not self.text(list(following - set(self._tokenizer.eos_tokens))).strip()

    def text(self, tokens: list[int]) -> str:
        return self._tokenizer.decode_str(tokens)

    def _allowed(self) -> torch.Tensor:
        return torch.frombuffer(bytearray(self._matcher.compute_logit_bias()), dtype=torch.uint8)


class Grammars:
    def __init__(self, tokenizer: PreTrainedTokenizerFast, width: int, ends: Sequence[int]) -> None:
        self._tokenizer = llguidance.hf.from_tokenizer(
            tokenizer, n_vocab=max(width, len(tokenizer)), eos_token=list(ends)
        )
        self._compiled = lru_cache(maxsize=16)(self._compile)

    def start(self, grammar: str) -> Matcher:
        return Matcher(self._compiled(grammar).deep_copy(), self._tokenizer)

    def _compile(self, grammar: str) -> llguidance.LLMatcher:
        matcher = llguidance.LLMatcher(self._tokenizer, llguidance.grammar_from("gbnf", grammar))
        if matcher.is_error():
            raise ValueError(f"Bad grammar: {matcher.get_error()}")
        return matcher
