"""Guesses the next tokens, so that one pass can check several."""

from collections.abc import Callable, Collection, Sequence
from importlib.resources import files

from react_ui.models.local.grammar import Matcher

_MOST_TOKENS = 23
_LONGEST_MATCH = 6
# These were fitted by replaying recorded turns, for the least time a token.
_PHRASE_WEIGHT = 0.5
_DOUBT = 2.5  # the weight left at each length of match for what has not been seen there
# A guess is worth checking if its chance is above its cost, as a share of a token's usual time.
# That time falls as more replies share the pass, and the cost does not.
_COST_ALONE, _COST_A_NEIGHBOUR, _HIGHEST_COST = 0.14, 0.07, 0.5


class Followers:
    """How often each token followed each short run of tokens in a text."""

    def __init__(self, weight: float) -> None:
        self.weight = weight
        self.counts: dict[tuple[int, ...], dict[int, int]] = {}
        self._read = 0

    def read(self, tokens: Sequence[int]) -> None:
        """Takes up a growing text where it left off."""
        for end in range(self._read, len(tokens)):
            before, token = tuple(tokens[max(end - _LONGEST_MATCH, 0) : end]), tokens[end]
            for start in range(len(before)):
                counts = self.counts.setdefault(before[start:], {})
                counts[token] = counts.get(token, 0) + 1
        self._read = len(tokens)


def stock_phrases(encode: Callable[[str], list[int]]) -> Followers:
    """Thoughts are full of set phrases that are in no prompt. benchmarks/phrases.py gathers them.

    They are fixed, since phrases learnt from one visitor would show in the timing of the next.
    """
    phrases = Followers(_PHRASE_WEIGHT)
    phrases.read(encode(files(__package__).joinpath("phrases.txt").read_text(encoding="utf-8")))
    return phrases


class Drafter:
    """What followed these tokens before, in this prompt or in a stock phrase, may follow again."""

    def __init__(self, ends: Collection[int], phrases: Followers) -> None:
        self._ends = ends
        self._own = Followers(1.0)
        self._sources = (self._own, phrases)

    def draft(
        self, tokens: Sequence[int], matcher: Matcher | None, most: int, sharing: int
    ) -> list[int]:
        self._own.read(tokens)
        cost = min(_COST_ALONE + _COST_A_NEIGHBOUR * (sharing - 1), _HIGHEST_COST)
        recent, chance = list(tokens[-_LONGEST_MATCH:]), 1.0
        draft: list[int] = []
        while len(draft) < min(most, _MOST_TOKENS):
            token = matcher.forced() if matcher else None
            if token is None:
                chances = self._chances(recent)
                token = max(chances, key=chances.__getitem__, default=0)
                chance *= chances.get(token, 0)
            if chance < cost or token in self._ends or (matcher and not matcher.allows(token)):
                break
            if matcher:
                matcher.consume(token)
            draft.append(token)
            recent.append(token)
        if matcher and draft:
            matcher.rewind(len(draft))
        return draft

    def _chances(self, recent: list[int]) -> dict[int, float]:
        """Each longer match overrules the shorter ones, as far as it has been seen often."""
        chances: dict[int, float] = {}
        for length in range(1, min(_LONGEST_MATCH, len(recent)) + 1):
            votes: dict[int, float] = {}
            for source in self._sources:
                if counts := source.counts.get(tuple(recent[-length:])):
                    weight = source.weight / sum(counts.values()) ** 0.5
                    for token, count in counts.items():
                        votes[token] = votes.get(token, 0) + count * weight
            if not votes:
                break
            total = _DOUBT + sum(votes.values())
            chances = {
                token: (votes.get(token, 0) + _DOUBT * chances.get(token, 0)) / total
                for token in chances or votes
            }
        return chances
