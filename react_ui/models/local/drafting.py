"""Guesses the next tokens, so that one pass can check several."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from importlib.resources import files

from react_ui.models.local.grammar import Matcher

Match = tuple[int, ...]
Guesses = dict[Match, tuple[float, int]]  # how often it is right, and the token

_MOST_TOKENS = 23
# How often a guess is right, by the length of the match behind it, if the match was always
# followed by the same token, and if it was not.
_PROMPT_HIT_RATES = (0.5, 0.61, 0.62, 0.62, 0.7, 0.72, 0.8, 0.9)
_PROMPT_CONTESTED = 0.28
_PHRASE_HIT_RATES = (0.3, 0.5, 0.63, 0.63)
_PHRASE_CONTESTED = 0.38
# A further token in a pass costs about this share of what a token written by itself does.
_WORTH_CHECKING = 0.12


def stock_phrases(encode: Callable[[str], list[int]]) -> Guesses:
    """Working is full of set phrases that are in no prompt.

    They are fixed, since phrases learnt from one visitor would show in the timing of the next.
    """
    tokens = encode(files(__package__).joinpath("phrases.txt").read_text(encoding="utf-8"))
    followers: defaultdict[Match, Counter[int]] = defaultdict(Counter)
    for end, token in enumerate(tokens):
        for match in _matches(tokens, end, len(_PHRASE_HIT_RATES)):
            followers[match][token] += 1
    return {
        match: (
            _PHRASE_HIT_RATES[len(match) - 1] if len(seen) == 1 else _PHRASE_CONTESTED,
            seen.most_common(1)[0][0],
        )
        for match, seen in followers.items()
    }


class Drafter:
    """Prompt lookup: what followed these tokens before may follow them again."""

    def __init__(self, ends: Collection[int], phrases: Guesses) -> None:
        self._ends = ends
        self._phrases = phrases
        self._prompt: Guesses = {}
        self._indexed = 0

    def draft(
        self, tokens: Sequence[int], matcher: Matcher | None, most: int, sharing: int
    ) -> list[int]:
        self._index(tokens)
        recent, chance = list(tokens[-len(_PROMPT_HIT_RATES) :]), 1.0
        draft: list[int] = []
        while len(draft) < min(most, _MOST_TOKENS):
            token = matcher.forced() if matcher else None
            if token is None:
                sources = (self._prompt, self._phrases)
                hit_rate, token = max(_look_up(each, recent, matcher) for each in sources)
                chance *= hit_rate
            if chance < 0.06 + 0.02 * sharing or token in self._ends:
                break
            if matcher:
                matcher.consume(token)
            draft.append(token)
            recent.append(token)
        if matcher and draft:
            matcher.rewind(len(draft))
        return draft

    def _index(self, tokens: Sequence[int]) -> None:
        for end in range(self._indexed, len(tokens)):
            for match in _matches(tokens, end, len(_PROMPT_HIT_RATES)):
                guess = (_PROMPT_HIT_RATES[len(match) - 1], tokens[end])
                agreed = self._prompt.get(match, guess) == guess
                self._prompt[match] = guess if agreed else (_PROMPT_CONTESTED, tokens[end])
        self._indexed = len(tokens)


def _matches(tokens: Sequence[int], end: int, longest: int) -> Iterator[Match]:
    """Each run of tokens that stops before `end`, the longest first."""
    before = tuple(tokens[max(end - longest, 0) : end])
    return (before[start:] for start in range(len(before)))


def _look_up(guesses: Guesses, recent: list[int], matcher: Matcher | None) -> tuple[float, int]:
    for match in _matches(recent, len(recent), len(_PROMPT_HIT_RATES)):
        guess = guesses.get(match)
        if guess and (matcher is None or matcher.allows(guess[1])):
            return guess
    return 0.0, 0
