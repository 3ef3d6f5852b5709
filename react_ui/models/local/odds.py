"""How likely the model was to write each of several rival texts, from its logits."""

from collections.abc import Callable, Generator, Sequence

import torch

from react_ui.models.local.engine import Logits, Read

LogitsAfter = Callable[[Sequence[int]], Generator[Read, Logits, torch.Tensor]]

_NEGLIGIBLE = 0.005  # it rounds to 0%, so no pass is spent on dividing it


def odds_of(
    before: Sequence[int], options: Sequence[Sequence[int]], logits_after: LogitsAfter
) -> Generator[Read, Logits, tuple[float, ...]]:
    """At each token where options part, shares the chance among them. The result sums to 1."""
    odds = [1.0] * len(options)
    groups = [list(range(len(options)))]
    for depth in range(max(map(len, options))):
        parted: list[list[int]] = []
        for group in groups:
            branches: dict[int, list[int]] = {}
            for index in group:
                if depth < len(options[index]):
                    branches.setdefault(options[index][depth], []).append(index)
            if len(branches) > 1:
                shares = [1 / len(branches)] * len(branches)
                if odds[group[0]] >= _NEGLIGIBLE:
                    logits = yield from logits_after([*before, *options[group[0]][:depth]])
                    shares = logits[list(branches)].softmax(-1).tolist()
                for branch, share in zip(branches.values(), shares, strict=True):
                    for index in branch:
                        odds[index] *= share
            parted += branches.values()
        groups = parted
    return tuple(odds)
