"""Which tokens the model has already read, and in which slot of the cache each one is."""

from collections.abc import Sequence

import numpy as np

_ROOT = -1
_FREE = np.iinfo(np.int64).max
_SHARE_EVICTED_AT_ONCE = 1 / 32


def shared_length(a: Sequence[int], b: Sequence[int]) -> int:
    length = min(len(a), len(b))
    if a[:length] == b[:length]:
        return length
    return int(np.argmin(np.equal(a[:length], b[:length])))


class TokenTree:
    """Texts that begin alike share their slots. When it is full, the least recently used go."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self._slots: dict[tuple[int, int], int] = {}  # by the slot before, and the token
        self._keys: dict[int, tuple[int, int]] = {}
        self._free = list(reversed(range(capacity)))
        self._last_used = np.full(capacity, _FREE)
        self._positions = np.zeros(capacity, np.int64)
        self._now = 0
        self.guesses: set[int] = set()  # slots that nothing has held since they were guessed

    def tick(self) -> None:
        """Starts a pass. What is held or added during a pass is safe until the next."""
        self._now += 1

    def find(self, tokens: Sequence[int]) -> list[int]:
        """The slots of the longest known start of `tokens`."""
        path, slot = [], _ROOT
        for token in tokens:
            if (slot := self._slots.get((slot, token), _ROOT)) == _ROOT:
                break
            path.append(slot)
        return path

    def hold(self, path: list[int]) -> None:
        self._last_used[path] = self._now
        self.guesses.difference_update(path)

    def count_held(self, path: list[int]) -> int:
        return int(np.count_nonzero(self._last_used[path] == self._now))

    def extend(self, path: list[int], tokens: Sequence[int]) -> None:
        """Adds slots for `tokens` to a path just found. What is held must leave room for them."""
        self.hold(path)
        if len(self._free) < len(tokens):
            count = max(len(tokens), int(self.capacity * _SHARE_EVICTED_AT_ONCE))
            # Later tokens go before earlier ones, without which they would be of no use.
            self.drop_unused(np.lexsort((-self._positions, self._last_used))[:count].tolist())
        for token in tokens:
            slot, key = self._free.pop(), (path[-1] if path else _ROOT, token)
            self._slots[key], self._keys[slot] = slot, key
            self._last_used[slot], self._positions[slot] = self._now, len(path)
            path.append(slot)

    def drop_unused(self, slots: Sequence[int]) -> None:
        self.drop([slot for slot in slots if self._last_used[slot] < self._now])

    def drop(self, slots: Sequence[int]) -> None:
        for slot in slots:
            del self._slots[self._keys.pop(slot)]
            self._last_used[slot] = _FREE
        self.guesses.difference_update(slots)
        self._free += slots
