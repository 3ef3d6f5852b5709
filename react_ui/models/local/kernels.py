"""Matrix products for x86 CPUs, where torch's plain ones are two to five times slower."""

import math
import warnings
from collections.abc import Callable
from functools import cache

import torch

Product = Callable[[torch.Tensor], torch.Tensor]

ROTATION_WIDTH = 128


def packed_fp16(weight: torch.Tensor) -> Product:
    """Half the memory traffic of float32, with float32 arithmetic."""
    packed = torch.ops.quantized.linear_prepack_fp16(weight.float(), None)
    return lambda x: torch.ops.quantized.linear_dynamic_fp16(x, packed)


def quantise(weight: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Rotated 8-bit weights, and each row's scale."""
    rotated = _rotate(weight.float())
    scales = _peaks(rotated).div_(127)
    return rotated.div_(scales).round_().to(torch.int8), scales.flatten()


def packed_int8(weight: torch.Tensor, scales: torch.Tensor) -> Product:
    """Takes what `quantise` gives. Each token is scaled alone, so others cannot alter it."""
    # Without VNNI, products are summed in pairs in 16 bits, which only 7-bit inputs fit.
    vnni = torch.cpu.get_capabilities().get("avx512_vnni")
    zero, product = (128, _onednn) if vnni else (64, _fbgemm)
    multiply = product(weight, scales / (zero - 1), zero)
    offset = torch.tensor(zero + 0.5)

    def apply(x: torch.Tensor) -> torch.Tensor:
        rotated = _rotate(x)
        peaks = _peaks(rotated)
        return multiply(torch.addcdiv(offset, rotated, peaks, value=zero - 1)).mul_(peaks)

    return apply


def _onednn(weight: torch.Tensor, scales: torch.Tensor, zero: int) -> Product:
    packed = torch.ops.onednn.qlinear_prepack(weight, None)
    zeros = torch.zeros(len(scales), dtype=torch.long)
    qlinear = torch.ops.onednn.qlinear_pointwise.default
    plain_output = (None, 1.0, 0, torch.float32, "none", [], "")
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
    hadamard = _hadamard(math.gcd(x.shape[-1], ROTATION_WIDTH))
    return torch.mm(x.reshape(-1, len(hadamard)), hadamard).view(x.shape)


def _peaks(x: torch.Tensor) -> torch.Tensor:
    return x.abs().amax(-1, keepdim=True).clamp_min_(1e-20)


@cache
def _hadamard(width: int) -> torch.Tensor:
    if width == 1:
        return torch.ones(1, 1)
    return torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]]), _hadamard(width // 2)) / 2**0.5
