"""Swaps a network's linear layers for packed ones, fusing those that read the same input."""

import hashlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import nn
from transformers import PreTrainedModel

from react_ui.models.local.calibration import calibrate
from react_ui.models.local.kernels import (
    Product,
    fastest_kernel,
    packed_fp16,
    packed_int8,
    quantise,
)
from react_ui.models.local.tensor_files import Tensors, load_tensors, save_tensors

Done = Callable[[float], None]

_LAYERS_A_PART = 32
_LAYERS_TIMED = 12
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

    @property
    def name(self) -> str:
        return f"{self.path}.{'+'.join(self.names)}"

    @property
    def first_layer(self) -> str:
        """Its name in the network. The others read the same input."""
        return f"{self.path}.{self.names[0]}" if self.path else self.names[0]

    def weight(self) -> torch.Tensor:
        weights = [layer.weight.detach() for layer in self.layers]
        return torch.cat(weights) if len(weights) > 1 else weights[0]


def pack_fp16(network: nn.Module, done: Done) -> None:
    _swap(network, lambda group: packed_fp16(group.weight()), done)
    network.float()


def rounded_weights(
    network: nn.Module,
    read_network: Callable[[], nn.Module],
    sample: list[int],
    folder: Path,
    done: Done,
) -> dict[str, Tensors]:
    """The 8-bit weights, which are made once and kept in `folder`.

    To make them, the network is read afresh for each part, which lets go of the part before.
    """
    files = {group.name: folder / f"{group.name}.safetensors" for group in _groups(network)}
    weights = {name: parts for name, file in files.items() if (parts := load_tensors(file))}
    inputs = calibrate(read_network(), sample) if len(weights) < len(files) else {}
    while len(weights) < len(files):
        missing = [group for group in _groups(read_network()) if group.name not in weights]
        for group in missing[:_LAYERS_A_PART]:
            parts = quantise(group.weight(), inputs.get(group.first_layer))
            save_tensors(parts, files[group.name])
            # The file's copy takes no memory until it is used.
            weights[group.name] = load_tensors(files[group.name]) or parts
            done(len(weights) / len(files))
    return weights


def kernel_for(network: nn.Module, weights: dict[str, Tensors], folder: Path) -> str:
    """Timed once for each kind of CPU, and remembered, because they round a little differently."""
    cpu = hashlib.sha256(repr(sorted(torch.cpu.get_capabilities().items())).encode())
    file = folder / f"kernel-{cpu.hexdigest()[:16]}.safetensors"
    if saved := load_tensors(file):
        return next(iter(saved))
    layers = [weights[group.name] for group in _groups(network) if group.path]  # not the head
    kernel = fastest_kernel(layers[:_LAYERS_TIMED])
    save_tensors({kernel: torch.ones(1)}, file)
    return kernel


def pack_int8(
    network: PreTrainedModel, weights: dict[str, Tensors], kernel: str, done: Done
) -> None:
    """Empties `weights` as it goes, so that memory never holds two copies."""
    _swap(network, lambda group: packed_int8(weights.pop(group.name), kernel), done)
    # The embeddings stay in their file, since a conversation uses few of them.
    embeddings = network.get_input_embeddings()
    table = embeddings.weight
    del embeddings.weight
    network.float()
    embeddings.weight = table
    embeddings.register_forward_hook(lambda module, tokens, output: output.float())


def _swap(network: nn.Module, product: Callable[[_Group], Product], done: Done) -> None:
    def swap(group: _Group) -> None:
        fused = _Fused(product(group), group.layers)
        for index, (name, layer) in enumerate(zip(group.names, group.layers, strict=True)):
            setattr(group.parent, name, _PackedLinear(fused, index, layer.bias))

    groups = list(_groups(network))
    with ThreadPoolExecutor(2) as pool:  # each worker holds a second copy of its layer
        for count, _ in enumerate(pool.map(swap, groups), start=1):
            done(count / len(groups))


def _groups(network: nn.Module) -> Iterator[_Group]:
    for path, parent in network.named_modules():
        alone = {name for name, child in parent.named_children() if type(child) is nn.Linear}
        for names in _SIBLINGS:
            if alone >= set(names) and len({getattr(parent, n).in_features for n in names}) == 1:
                alone -= set(names)
                yield _Group(path, parent, names)
        yield from (_Group(path, parent, (name,)) for name in sorted(alone))
