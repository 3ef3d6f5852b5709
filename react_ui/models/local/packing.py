"""Swaps a network's linear layers for packed ones, fusing those that read the same input."""

import contextlib
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import nn

from react_ui.models.local.kernels import Product, packed_fp16, packed_int8, quantise

_SIBLINGS = (("q_proj", "k_proj", "v_proj"), ("gate_proj", "up_proj"))


class _Fused:
    """One product for several layers. The first to be called does the work for all."""

    def __init__(self, product: Product, layers: list[nn.Linear]) -> None:
        self._product = product
        self._widths = [layer.out_features for layer in layers]
        self._input: torch.Tensor | None = None
        self._outputs: dict[int, torch.Tensor] = {}

    def part(self, x: torch.Tensor, index: int) -> torch.Tensor:
        if len(self._widths) == 1:
            return self._product(x)
        if x is not self._input or index not in self._outputs:
            self._outputs = dict(enumerate(self._product(x).split_with_sizes(self._widths, -1)))
        output = self._outputs.pop(index)
        self._input = x if self._outputs else None
        return output


class _PackedLinear(nn.Module):
    def __init__(self, fused: _Fused, index: int, bias: torch.Tensor | None) -> None:
        super().__init__()
        self._fused, self._index = fused, index
        self._bias = None if bias is None else bias.detach().float()
        self.weight = torch.empty(0)  # some architectures ask for its type or device

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        output = self._fused.part(x, self._index)
        return output if self._bias is None else output + self._bias


def pack(network: nn.Module, int8: bool, saved: Path | None, done: Callable[[float], None]) -> None:
    """`saved` is a folder in which to keep the 8-bit weights for the next start."""

    def pack_group(group: tuple[str, nn.Module, tuple[str, ...]]) -> None:
        path, parent, names = group
        layers = [getattr(parent, name) for name in names]

        def weight() -> torch.Tensor:
            return torch.cat([layer.weight.detach() for layer in layers])

        file = saved and saved / f"{path}.{'+'.join(names)}.safetensors"
        product = packed_int8(*_quantised(weight, file)) if int8 else packed_fp16(weight())
        fused = _Fused(product, layers)
        for index, (name, layer) in enumerate(zip(names, layers, strict=True)):
            setattr(parent, name, _PackedLinear(fused, index, layer.bias))

    groups = list(_groups(network))
    with ThreadPoolExecutor(2) as pool:  # each worker holds a layer in float32
        for count, _ in enumerate(pool.map(pack_group, groups), start=1):
            done(count / len(groups))
    network.float()


def _groups(network: nn.Module) -> Iterator[tuple[str, nn.Module, tuple[str, ...]]]:
    for path, parent in network.named_modules():
        alone = {name for name, child in parent.named_children() if type(child) is nn.Linear}
        for names in _SIBLINGS:
            if alone >= set(names) and len({getattr(parent, n).in_features for n in names}) == 1:
                alone -= set(names)
                yield path, parent, names
        yield from ((path, parent, (name,)) for name in sorted(alone))


def _quantised(
    weight: Callable[[], torch.Tensor], file: Path | None
) -> tuple[torch.Tensor, torch.Tensor]:
    # A copy that cannot be read or written only makes the start slower.
    if file:
        with contextlib.suppress(OSError, SafetensorError):
            saved = load_file(file)
            return saved["weight"], saved["scales"]
    quantised, scales = quantise(weight())
    if file:
        with contextlib.suppress(OSError, SafetensorError):
            file.parent.mkdir(parents=True, exist_ok=True)
            partial = file.with_suffix(f".{os.getpid()}")
            save_file({"weight": quantised, "scales": scales}, partial)
            partial.replace(file)
    return quantised, scales
