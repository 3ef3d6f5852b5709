"""Tokens -> logits for several texts at once, computing only what the cache lacks."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

import torch
from transformers import PreTrainedModel

from react_ui.models.local.attention import Lane, Store, logits_of, page_end, use_shared_attention
from react_ui.models.local.cache import TokenTree

_PASS_SECONDS = 0.8  # those who are writing get nothing while a pass reads someone's prompt
_FEWEST_PASS_TOKENS = 32

Logits = Sequence[torch.Tensor]  # a row for each token


@dataclass(frozen=True)
class Read:
    """Asks what follows each of the last `rows` tokens. All but the first of them are guesses."""

    tokens: Sequence[int]
    rows: int = 1


class Engine(Protocol):
    most_replies: int
    rewinds: bool  # it can go back to an earlier token at no cost
    passes: int

    def step(self, reads: Sequence[Read]) -> Sequence[Logits | None]:
        """One pass. A read that it could not finish gets None, and goes on in the next."""


@dataclass
class _Plan:
    budget: int  # tokens of prompts that may still be added
    lanes: list[Lane] = field(default_factory=list)
    rows: dict[int, int] = field(default_factory=dict)  # by slot
    added: list[int] = field(default_factory=list)
    guessed: set[int] = field(default_factory=set)


class SharedEngine:
    most_replies = 16
    rewinds = True

    def __init__(self, network: PreTrainedModel, capacity: int, dtype: torch.dtype) -> None:
        use_shared_attention(network)
        self.tree = TokenTree(capacity)
        self.store = Store(capacity, dtype)
        self._network = network
        self._most_pass_tokens = 256 if network.device.type == "cpu" else 2048
        self.passes = 0
        self._pass_tokens = 2 * _FEWEST_PASS_TOKENS

    def step(self, reads: Sequence[Read]) -> list[Logits | None]:
        self.tree.tick()
        plan = _Plan(self._pass_tokens)
        fitting = self._hold_fitting(reads)
        wanted = [self._add(read, plan) if n < fitting else None for n, read in enumerate(reads)]
        self.tree.drop(list(self.tree.guesses))  # nobody went on from them, so they were wrong
        self.tree.guesses = plan.guessed
        rows = sorted({row for each in wanted for row in each or ()})
        started = time.perf_counter()
        try:
            with torch.inference_mode():
                logits = logits_of(self._network, self.store, plan.lanes, rows).cpu().float()
        except BaseException:
            self.tree.drop(plan.added)  # they are half written
            raise
        self.passes += 1
        if not plan.budget:
            self._fit_pass(time.perf_counter() - started)
        by_row = dict(zip(rows, logits, strict=True))
        return [None if each is None else [by_row[row] for row in each] for each in wanted]

    def _hold_fitting(self, reads: Sequence[Read]) -> int:
        """How many fit in the cache together. More would keep pushing each other's tokens out."""
        needed = 0
        for count, read in enumerate(reads):
            path = self.tree.find(read.tokens)
            needed += len(read.tokens) - self.tree.count_held(path)
            if needed > self.tree.capacity:
                return count
            self.tree.hold(path)
        return len(reads)

    def _add(self, read: Read, plan: _Plan) -> list[int] | None:
        """Gives the rows that will answer `read`, if this pass can finish it."""
        path = self.tree.find(read.tokens)
        known, first_row = len(path), len(read.tokens) - read.rows
        unread = max(first_row - known, 0)
        whole = unread <= plan.budget
        end = len(read.tokens) if whole else known + plan.budget
        self.tree.extend(path, read.tokens[known:end])
        plan.budget -= min(unread, plan.budget)
        plan.added += path[known:]
        plan.guessed.update(path[known:])
        plan.guessed.difference_update(path[: first_row + 1])
        # A token that is in the cache is read again if its logits are wanted, but once a pass.
        start = min(known, first_row)
        while start < end and path[start] in plan.rows:
            start += 1
        while start < end:
            stop = min(page_end(start), end)
            first = sum(len(lane.tokens) for lane in plan.lanes)
            plan.rows |= {slot: row for row, slot in enumerate(path[start:stop], first)}
            plan.lanes.append(Lane(read.tokens[start:stop], path[:stop]))
            start = stop
        return [plan.rows[slot] for slot in path[first_row:]] if whole else None

    def _fit_pass(self, seconds: float) -> None:
        fitting = int(self._pass_tokens * _PASS_SECONDS / seconds)
        self._pass_tokens = min(max(fitting, _FEWEST_PASS_TOKENS), self._most_pass_tokens)
