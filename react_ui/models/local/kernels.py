"""Matrix products for x86 CPUs, where torch's plain ones are two to five times slower."""

import math
import warnings
from collections.abc import Callable
from functools import cache

import torch

from react_ui.models.local.calibration import Inputs

Product = Callable[[torch.Tensor], torch.Tensor]

_ROTATION_WIDTH = 64
_TINY = 1e-12


def packed_fp16(weight: torch.Tensor) -> Product:
    """Half the memory traffic of float32, with float32 arithmetic."""
    packed = torch.ops.quantized.linear_prepack_fp16(weight.float(), None)
    return lambda x: torch.ops.quantized.linear_dynamic_fp16(x, packed)


def quantise(weight: torch.Tensor, inputs: Inputs | None) -> dict[str, torch.Tensor]:
    """8-bit weights, for inputs that are centred, evened out and rotated.

    Each of those is undone in the weights or the bias, so only the rounding changes the product.
    """
    weight = weight.float()
    mean, gain = torch.zeros(weight.shape[1]), torch.ones(weight.shape[1])
    if inputs:
        # A channel's share of the error is least when its input and its weights are as large.
        spread = inputs.spread + inputs.spread.mean() / 2 + _TINY
        mean, gain = inputs.mean, ((weight.norm(dim=0) + _TINY) / spread).sqrt()
    rotated = _rotate(weight / gain)
    scales = _peaks(rotated).div_(127)
    return {
        "weight": rotated.div_(scales).round_().to(torch.int8),
        "scales": scales.flatten(),
        "gain": gain,
        "shift": -mean * gain,
        "bias": weight @ mean,
    }


def packed_int8(parts: dict[str, torch.Tensor]) -> Product:
    """Takes what `quantise` gives. Each token is scaled alone, so others cannot alter it."""
    # Without VNNI, products are summed in pairs in 16 bits, which only 7-bit inputs fit.
    vnni = torch.cpu.get_capabilities().get("avx512_vnni")
    zero, product = (128, _onednn) if vnni else (64, _fbgemm)
    multiply = product(parts["weight"], parts["scales"] / (zero - 1), zero)
    gain, shift, bias = (parts[name].clone() for name in ("gain", "shift", "bias"))
    offset = torch.tensor(zero + 0.5)

    def apply(x: torch.Tensor) -> torch.Tensor:
        rotated = _rotate(torch.addcmul(shift, x, gain))
        peaks = _peaks(rotated)
        output = multiply(torch.addcdiv(offset, rotated, peaks, value=zero - 1))
        return torch.addcmul(bias, output, peaks, out=output)

    return apply


def _onednn(weight: torch.Tensor, scales: torch.Tensor, zero: int) -> Product:
    packed = torch.ops.onednn.qlinear_prepack(weight, None)
    zeros = torch.zeros(len(scales), dtype=torch.long)
    qlinear = torch.ops.onednn.qlinear_pointwise.default
    plain_output: tuple[object, ...] = (None, 1.0, 0, torch.float32, "none", [], "")
    return lambda x: qlinear(x.to(torch.uint8), 1.0, zero, packed, scales, zeros, *plain_output)


def _fbgemm(weight: torch.Tensor, scales: torch.Tensor, zero: int) -> Product:
    zeros = torch.zeros(len(scales), dtype=torch.long)
    with warnings.catch_warnings(action="ignore"):  # deprecated, but whole in the pinned torch
        quantised = torch._make_per_channel_quantized_tensor(weight, scales.double(), zeros, 0)
        packed = torch.ops.quantized.linear_prepack(quantised, None)
    qlinear = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32.default
    return lambda x: qlinear(x.floor_().sub_(zero), 1.0, zero, packed)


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
