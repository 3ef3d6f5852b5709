"""Matrix products for x86 CPUs, where torch's plain ones are two to five times slower."""

import math
import time
import warnings
from collections.abc import Callable, Sequence
from functools import cache
from itertools import cycle

import torch

from react_ui.models.local.calibration import SLICE_ROWS, Inputs
from react_ui.models.local.tensor_files import Tensors

Product = Callable[[torch.Tensor], torch.Tensor]

_ROTATION_WIDTH = 64
_TINY = 1e-12
_TYPICAL_PASSES = (8, 8, 8, 8, 64)  # in tokens: a few with their drafts, then an observation
_TRIALS = 6


def packed_fp16(weight: torch.Tensor) -> Product:
    """Half the memory traffic of float32, with float32 arithmetic."""
    packed = torch.ops.quantized.linear_prepack_fp16(weight.float(), None)
    return lambda x: torch.ops.quantized.linear_dynamic_fp16(x, packed)


def quantise(weight: torch.Tensor, inputs: Inputs | None) -> Tensors:
    """8-bit weights, for inputs that are centred, evened out and rotated.

    Each of those is undone in the weights or the bias, so only the rounding changes the product.
    """
    slices = weight.split(SLICE_ROWS)
    mean, gain = torch.zeros(weight.shape[1]), torch.ones(weight.shape[1])
    if inputs:
        # A channel's share of the error is least when its input and its weights are as large.
        spread = inputs.spread + inputs.spread.mean() / 2 + _TINY
        size = torch.stack([each.float().square().sum(0) for each in slices]).sum(0).sqrt()
        mean, gain = inputs.mean, ((size + _TINY) / spread).sqrt()
    rounded = torch.empty(weight.shape, dtype=torch.int8)
    scales, sums, bias = (torch.empty(len(weight)) for _ in range(3))
    for start in range(0, len(weight), SLICE_ROWS):
        rows = slice(start, start + SLICE_ROWS)
        exact = weight[rows].float()
        rotated = _rotate(exact / gain)
        steps = _peaks(rotated).div_(127)
        rounded[rows] = rotated.div_(steps).round_()
        scales[rows], sums[rows], bias[rows] = steps.flatten(), rotated.sum(1), exact @ mean
    parts = {"weight": rounded, "scales": scales, "sums": sums, "bias": bias}
    return parts | {"gain": gain, "shift": -mean * gain}


def packed_int8(parts: Tensors, kernel: str) -> Product:
    """Takes what `quantise` gives. Each token is scaled alone, so others cannot alter it."""
    # Without VNNI, products are summed in pairs in 16 bits, which only 7-bit inputs fit.
    zero = 128 if torch.cpu.get_capabilities().get("avx512_vnni") else 64
    scales = parts["scales"] / (zero - 1)
    # Inputs are shifted up by `zero`. Told so, oneDNN would sum the weights again at each call.
    multiply = KERNELS[kernel](parts["weight"], scales, -zero * scales * parts["sums"])
    gain, shift, bias = (parts[name].clone() for name in ("gain", "shift", "bias"))
    offset, most = torch.tensor(zero + 0.5), torch.tensor(zero - 1.0)

    def apply(x: torch.Tensor) -> torch.Tensor:
        rotated = _rotate(torch.addcmul(shift, x, gain))
        peaks = _peaks(rotated)
        output = multiply(torch.addcmul(offset, rotated, most / peaks, out=rotated))
        return torch.addcmul(bias, output, peaks, out=output)

    return apply


def fastest_kernel(layers: Sequence[Tensors]) -> str:
    """By timing, since a CPU's flags do not tell. Give more weights than its cache can hold."""
    inputs = [torch.ones(1, n, len(parts["gain"])) for n in _TYPICAL_PASSES for parts in layers]
    products = {name: [packed_int8(parts, name) for parts in layers] for name in KERNELS}
    best = dict.fromkeys(KERNELS, math.inf)
    for name in [*KERNELS] * _TRIALS:
        started = time.perf_counter()
        for product, x in zip(cycle(products[name]), inputs):
            product(x)
        best[name] = min(best[name], time.perf_counter() - started)
    return min(best, key=best.__getitem__)


def _onednn(weight: torch.Tensor, scales: torch.Tensor, bias: torch.Tensor) -> Product:
    packed = torch.ops.onednn.qlinear_prepack(weight, None)
    zeros = torch.zeros(len(scales), dtype=torch.long)
    qlinear = torch.ops.onednn.qlinear_pointwise.default
    plain_output: tuple[object, ...] = (1.0, 0, torch.float32, "none", [], "")
    return lambda x: qlinear(x.to(torch.uint8), 1.0, 0, packed, scales, zeros, bias, *plain_output)


def _fbgemm(weight: torch.Tensor, scales: torch.Tensor, bias: torch.Tensor) -> Product:
    zeros = torch.zeros(len(scales), dtype=torch.long)
    with warnings.catch_warnings(action="ignore"):  # deprecated, but whole in the pinned torch
        quantised = torch._make_per_channel_quantized_tensor(weight, scales.double(), zeros, 0)
        packed = torch.ops.quantized.linear_prepack(quantised, bias)
    qlinear = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32.default
    return lambda x: qlinear(x.floor_(), 1.0, 0, packed)


KERNELS = {"onednn": _onednn, "fbgemm": _fbgemm}


def _rotate(x: torch.Tensor) -> torch.Tensor:
    """Spreads each outlier over its neighbours, or it would leave them no bits.

    Inputs and weights turn alike, so their product does not change.
    """
    hadamard = _hadamard(math.gcd(x.shape[-1], _ROTATION_WIDTH))
    return torch.mm(x.reshape(-1, len(hadamard)), hadamard).view(x.shape)


def _peaks(x: torch.Tensor) -> torch.Tensor:
    return x.abs().amax(-1, keepdim=True).clamp_min_(_TINY)


@cache
def _hadamard(width: int) -> torch.Tensor:
    if width == 1:
        return torch.ones(1, 1)
    return torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]]), _hadamard(width // 2)) / 2**0.5
