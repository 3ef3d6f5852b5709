"""Guesses the next tokens, so that one pass can check several."""

from collections.abc import Collection, Sequence

import llguidance

from react_ui.models.local.grammar import forced

_LONGEST_MATCH = 8
_MOST_TOKENS = 23
# How often a guess is right, by the length of the match behind it, if the match was always
# followed by the same token, and if it was not.
_HIT_RATES = (0.0, 0.48, 0.61, 0.62, 0.65, 0.75, 0.77, 0.87, 0.93)
_CONTESTED_HIT_RATE = 0.35
# A further token in a pass costs about this share of what a token written by itself does.
_WORTH_CHECKING = 0.1


class Drafter:
    """Prompt lookup: what followed these tokens before may follow them again."""

    def __init__(self, ends: Collection[int]) -> None:
        self._ends = ends
        self._followers: dict[tuple[int, ...], int] = {}
        self._contested: set[tuple[int, ...]] = set()
        self._indexed = 1

    def draft(
        self, tokens: Sequence[int], matcher: llguidance.LLMatcher | None, most: int
    ) -> list[int]:
        self._index(tokens)
        recent, chance = list(tokens[-_LONGEST_MATCH:]), 1.0
        draft: list[int] = []
        while len(draft) < min(most, _MOST_TOKENS):
            token = forced(matcher)
            if token is None:
                token, hit_rate = self._look_up(recent, matcher)
                chance *= hit_rate
            if chance < _WORTH_CHECKING or token in self._ends:
                break
            if matcher:
                matcher.consume_token(token)
            draft.append(token)
            recent.append(token)
        if matcher and draft:
            matcher.rollback(len(draft))
        return draft

    def _index(self, tokens: Sequence[int]) -> None:
        for end in range(self._indexed, len(tokens)):
            before = tuple(tokens[max(end - _LONGEST_MATCH, 0) : end])
            for start in range(len(before)):
                match = before[start:]
                if self._followers.get(match, tokens[end]) != tokens[end]:
                    self._contested.add(match)
                self._followers[match] = tokens[end]
        self._indexed = len(tokens)

    def _look_up(
        self, recent: list[int], matcher: llguidance.LLMatcher | None
    ) -> tuple[int, float]:
        for length in range(min(_LONGEST_MATCH, len(recent)), 0, -1):
            match = tuple(recent[-length:])
            token = self._followers.get(match)
            if token is not None and (matcher is None or matcher.validate_tokens([token])):
                return token, _CONTESTED_HIT_RATE if match in self._contested else _HIT_RATES[
                    length
                ]
        return 0, 0.0
