"""Swaps a network's linear layers for packed ones, fusing those that read the same input."""

import contextlib
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import nn

from react_ui.models.local.calibration import calibrate
from react_ui.models.local.kernels import Product, packed_fp16, packed_int8, quantise

Done = Callable[[float], None]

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


@dataclass(frozen=True)
class _Group:
    path: str
    parent: nn.Module
    names: tuple[str, ...]

    @property
    def layers(self) -> list[nn.Linear]:
        return [getattr(self.parent, name) for name in self.names]

    def weight(self) -> torch.Tensor:
        return torch.cat([layer.weight.detach() for layer in self.layers])


def pack_fp16(network: nn.Module, done: Done) -> None:
    _swap(network, lambda group: packed_fp16(group.weight()), done)


def pack_int8(network: nn.Module, sample: list[int], folder: Path, done: Done) -> None:
    """Keeps the 8-bit weights in `folder` for the next start. If it cannot, that is only slower."""

    def file(group: _Group) -> Path:
        return folder / f"{group.path}.{'+'.join(group.names)}.safetensors"

    saved = {}
    with contextlib.suppress(OSError, SafetensorError):
        saved = {file(group): load_file(file(group)) for group in _groups(network)}
    inputs = {} if saved else calibrate(network, sample)

    def product(group: _Group) -> Product:
        if parts := saved.pop(file(group), None):
            return packed_int8(parts)
        parts = quantise(group.weight(), inputs.pop(group.layers[0], None))
        with contextlib.suppress(OSError, SafetensorError):
            folder.mkdir(parents=True, exist_ok=True)
            partial = file(group).with_suffix(f".{os.getpid()}")
            save_file(parts, partial)
            partial.replace(file(group))
        return packed_int8(parts)

    _swap(network, product, done)


def _swap(network: nn.Module, product: Callable[[_Group], Product], done: Done) -> None:
    def swap(group: _Group) -> None:
        fused = _Fused(product(group), group.layers)
        for index, (name, layer) in enumerate(zip(group.names, group.layers, strict=True)):
            setattr(group.parent, name, _PackedLinear(fused, index, layer.bias))

    groups = list(_groups(network))
    with ThreadPoolExecutor(2) as pool:  # each worker holds a layer in float32
        for count, _ in enumerate(pool.map(swap, groups), start=1):
            done(count / len(groups))
    network.float()


def _groups(network: nn.Module) -> Iterator[_Group]:
    for path, parent in network.named_modules():
        alone = {name for name, child in parent.named_children() if type(child) is nn.Linear}
        for names in _SIBLINGS:
            if alone >= set(names) and len({getattr(parent, n).in_features for n in names}) == 1:
                alone -= set(names)
                yield _Group(path, parent, names)
        yield from (_Group(path, parent, (name,)) for name in sorted(alone))
