"""Sends lanes through the network: in one pass of any size, or in CUDA graphs of one size."""

import warnings
from collections.abc import Callable, Sequence
from typing import Protocol

import torch
from transformers import PreTrainedModel

from react_ui.models.local.attention import Group, Lane, Layout, Store, logits_of


class Passes(Protocol):
    most_replies: int  # that are worth writing together
    most_tokens: int  # of prompts, in one pass

    def lane_end(self, start: int) -> int:
        """The position before which a lane that begins at `start` must end."""

    def run(self, lanes: Sequence[Lane], rows: Sequence[int]) -> torch.Tensor:
        """The logits after the tokens numbered `rows`, counting through all the lanes."""


class OnePass:
    """A token's attention always spans whole pages, up to the end of its own page.

    Its sums then have the same length whoever shares the pass. That matters, because 8-bit
    rounding can grow a difference in the last digit into another word.
    """

    most_replies = 16
    most_tokens = 256
    _PAGE_TOKENS = 128

    def __init__(self, network: PreTrainedModel, store: Store) -> None:
        self._network, self._store = network, store

    def lane_end(self, start: int) -> int:
        return (start // self._PAGE_TOKENS + 1) * self._PAGE_TOKENS

    def run(self, lanes: Sequence[Lane], rows: Sequence[int]) -> torch.Tensor:
        def tensor(numbers: Sequence[object]) -> torch.Tensor:
            return torch.tensor(numbers, device=self._network.device)

        groups = [
            Group(
                tensor([lane.padded_slots(self.lane_end(lane.positions.start))]),
                tensor([lane.positions]),
            )
            for lane in lanes
        ]
        slots = tensor([slot for lane in lanes for slot in lane.own_slots])
        return logits_of(
            self._network,
            tensor([token for lane in lanes for token in lane.tokens]),
            torch.cat([group.positions[0] for group in groups]),
            Layout(self._store, slots, groups),
            tensor(rows or [0]),
        )[: len(rows)]


class GraphPasses:
    """Replays recorded CUDA graphs, since launching a pass takes longer than the GPU's own work.

    Every pass has the same number of tokens, so a token meets the same kernels whoever shares it.
    """

    most_replies = 8
    most_tokens = 2048
    _LANES = _LANE_TOKENS = 8
    _SHORTEST = 512

    def __init__(self, network: PreTrainedModel, store: Store) -> None:
        self._network, self._store = network, store
        self._recorded: dict[tuple[int, int], Callable[[torch.Tensor], torch.Tensor]] = {}
        self._memory: torch.cuda._POOL_HANDLE | None = None

    def lane_end(self, start: int) -> int:
        return start + self._LANE_TOKENS

    def run(self, lanes: Sequence[Lane], rows: Sequence[int]) -> torch.Tensor:
        places = [
            divmod(number * self._LANE_TOKENS + offset, self._LANES * self._LANE_TOKENS)
            for number, lane in enumerate(lanes)
            for offset in range(len(lane.tokens))
        ]
        found = []
        for turn, first in enumerate(range(0, len(lanes), self._LANES)):
            logits = self._run(lanes[first : first + self._LANES])
            found.append(logits[[places[row][1] for row in rows if places[row][0] == turn]])
        return torch.cat(found)

    def _run(self, lanes: Sequence[Lane]) -> torch.Tensor:
        count = _power_of_two(len(lanes))
        length = _power_of_two(max(self._SHORTEST, *(len(lane.slots) for lane in lanes)))
        # Padding is token 0 at position 0, written to the store's spare slot.
        numbers = torch.zeros(3, self._LANES, self._LANE_TOKENS, dtype=torch.long).numpy()
        numbers[2] = self._store.capacity - 1
        slots = torch.full((count, length), lanes[0].slots[0]).numpy()
        for number, lane in enumerate(lanes):
            numbers[:, number, : len(lane.tokens)] = lane.tokens, lane.positions, lane.own_slots
            slots[number, : len(lane.slots)] = lane.slots
        inputs = torch.cat([torch.from_numpy(each).flatten() for each in (numbers, slots)])
        if (count, length) not in self._recorded:
            self._recorded[count, length] = self._record(inputs.to(self._network.device), count)
        return self._recorded[count, length](inputs)

    def _forward(self, inputs: torch.Tensor, count: int) -> torch.Tensor:
        size = 3 * self._LANES * self._LANE_TOKENS
        tokens, positions, own_slots = inputs[:size].view(3, -1)
        group = Group(inputs[size:].view(count, -1), positions.view(self._LANES, -1)[:count])
        return logits_of(
            self._network, tokens, positions, Layout(self._store, own_slots, [group]), 0
        )

    def _record(self, held: torch.Tensor, count: int) -> Callable[[torch.Tensor], torch.Tensor]:
        if not held.is_cuda or _waits_for_gpu(lambda: self._forward(held, count)):
            return lambda inputs: self._forward(held.copy_(inputs), count)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, pool=self._memory, capture_error_mode="thread_local"):
            logits = self._forward(held, count)
        self._memory = graph.pool()

        def replay(inputs: torch.Tensor) -> torch.Tensor:
            held.copy_(inputs)
            graph.replay()
            return logits

        return replay


def _waits_for_gpu(work: Callable[[], object]) -> bool:
    """Work that looks at its own results, as a mixture of experts may, cannot be recorded."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        torch.cuda.set_sync_debug_mode("warn")
        try:
            work()
        finally:
            torch.cuda.set_sync_debug_mode("default")
    return any("called a synchronizing" in str(each.message) for each in caught)


def _power_of_two(at_least: int) -> int:
    return 1 << (at_least - 1).bit_length()
