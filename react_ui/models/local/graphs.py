"""Passes on an NVIDIA GPU, replayed from CUDA graphs.

Starting a pass's operations one by one from Python takes several times as long as the GPU's work.
A graph has fixed shapes, so lanes are cut and padded to fit. Every replay has the same number of
tokens, which also means that a token meets the same kernels whoever shares its pass.
"""

import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from transformers import PreTrainedModel

from react_ui.models.local.attention import Lane, Layout, Reader, Store, logits_of

# Up to about 64 tokens, even a small GPU spends a pass waiting for the weights to be read.
_LANES = _LANE_TOKENS = 8
_TOKENS = _LANES * _LANE_TOKENS
_SHORTEST_TEXT = 512
# cuDNN's kernel is left out because its sums depend on how many lanes there are.
_ATTENTION_KERNELS = [SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


class Graphs:
    """Nothing here touches the GPU before the first pass, since ZeroGPU lends it only then."""

    def __init__(self, network: PreTrainedModel, store: Store) -> None:
        self._network, self._store = network, store
        self._recordable: bool | None = None
        # By the number of lanes and the length of their texts: a graph, and where it reads from.
        self._graphs: dict[tuple[int, int], tuple[torch.cuda.CUDAGraph, torch.Tensor]] = {}
        self._logits = torch.empty(0)  # where every graph leaves its result

    def logits_of(self, lanes: Sequence[Lane], rows: Sequence[int]) -> torch.Tensor:
        """Gives the logits after the tokens numbered `rows`, counting through the lanes."""
        short = [each for lane in lanes for each in _cut(lane)]
        if self._recordable is None:
            self._recordable = self._can_record(short[0])
        if not self._recordable:
            return logits_of(self._network, self._store, lanes, rows)
        places = [
            divmod(number * _LANE_TOKENS + offset, _TOKENS)
            for number, lane in enumerate(short)
            for offset in range(len(lane.tokens))
        ]
        found = []
        for turn, first in enumerate(range(0, len(short), _LANES)):
            self._replay(short[first : first + _LANES])
            found.append(self._logits[[places[row][1] for row in rows if places[row][0] == turn]])
        return torch.cat(found)

    def _can_record(self, lane: Lane) -> bool:
        """A network that looks at its own results, as a mixture of experts may, cannot be."""
        work = partial(self._forward, self._inputs([lane]).to(self._network.device), 1)
        self._logits = work()  # the first pass also makes the cache
        return not _waits_for_gpu(work)

    def _replay(self, lanes: Sequence[Lane]) -> None:
        inputs, count = self._inputs(lanes), _power_of_two(len(lanes))
        if (shape := (count, len(inputs))) not in self._graphs:
            self._graphs[shape] = self._record(inputs.to(self._network.device), count)
        graph, held = self._graphs[shape]
        held.copy_(inputs)
        graph.replay()

    def _record(self, held: torch.Tensor, count: int) -> tuple[torch.cuda.CUDAGraph, torch.Tensor]:
        self._forward(held, count)  # kernels cannot be loaded while recording
        graph = torch.cuda.CUDAGraph()
        # Graphs take turns, so they share their working memory.
        memory = next((each.pool() for each, _ in self._graphs.values()), None)
        with torch.cuda.graph(graph, pool=memory, capture_error_mode="thread_local"):
            self._logits.copy_(self._forward(held, count))
        return graph, held

    def _inputs(self, lanes: Sequence[Lane]) -> torch.Tensor:
        """All in one tensor, so that one copy sends them. Padding is token 0 at position 0."""
        numbers = np.zeros((3, _LANES, _LANE_TOKENS), np.int64)
        numbers[2] = self._store.capacity - 1
        length = _power_of_two(max(_SHORTEST_TEXT, *(len(lane.slots) for lane in lanes)))
        slots = np.full((_power_of_two(len(lanes)), length), lanes[0].slots[0], np.int64)
        for number, lane in enumerate(lanes):
            numbers[:, number, : len(lane.tokens)] = lane.tokens, lane.positions, lane.own_slots
            slots[number] = lane.slots[0]
            slots[number, : len(lane.slots)] = lane.slots
        return torch.from_numpy(np.concatenate([numbers.ravel(), slots.ravel()]))

    def _forward(self, inputs: torch.Tensor, count: int) -> torch.Tensor:
        tokens, positions, own_slots = inputs[: 3 * _TOKENS].view(3, -1)
        slots = inputs[3 * _TOKENS :].view(count, -1)
        reader = Reader(slots, positions.view(_LANES, -1)[:count], slots.shape[1])
        with sdpa_kernel(_ATTENTION_KERNELS):
            output = self._network(
                input_ids=tokens[None],
                position_ids=positions[None],
                use_cache=False,
                layout=Layout(self._store, own_slots, [reader]),
            )
        logits: torch.Tensor = output.logits[0]
        return logits


def _cut(lane: Lane) -> Iterator[Lane]:
    for start in range(0, len(lane.tokens), _LANE_TOKENS):
        tokens = lane.tokens[start : start + _LANE_TOKENS]
        yield Lane(tokens, lane.slots[: lane.positions.start + start + len(tokens)])


def _waits_for_gpu(work: Callable[[], object]) -> bool:
    with warnings.catch_warnings(record=True, action="always") as caught:
        torch.cuda.set_sync_debug_mode("warn")
        try:
            work()
        finally:
            torch.cuda.set_sync_debug_mode("default")
    return any("called a synchronizing" in str(each.message) for each in caught)


def _power_of_two(at_least: int) -> int:
    return 1 << (at_least - 1).bit_length()
