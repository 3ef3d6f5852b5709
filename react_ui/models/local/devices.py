"""Where a model runs and in which number format. Both are settled before it is downloaded."""

import contextlib
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Literal

import psutil
import torch

from react_ui.config import Device, Precision
from react_ui.errors import ModelError
from react_ui.models.sharing.zero_gpu import on_zero_gpu
from react_ui.profiles import DEFAULT_MODEL, SMALLER_MODELS, profile_for

Hardware = Literal["cpu", "cuda", "mps"]

_BESIDE_THE_WEIGHTS_GB = 2.5  # the cache, the libraries and the page
_BESIDE_THEM_ON_A_GPU_GB = 1.5  # the cache, and room to work
_MOST_WEIGHTS_IN_FLOAT32 = 1e9  # more would not fit in a laptop's memory
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")

_log = logging.getLogger(__name__)


def choose_device(
    wanted: Device, precision: Precision, count_weights: Callable[[], float]
) -> Hardware:
    """A GPU that was asked for by name is used or refused. Any other may give way to the CPU."""
    if precision == "int8" and wanted not in ("auto", "cpu"):
        raise ModelError("8-bit weights are for the CPU. Leave out --precision or --device.")
    if wanted == "cpu" or precision == "int8":
        return "cpu"
    if on_zero_gpu():  # until a visitor borrows one, there is no GPU to try
        return "cuda"
    gpu = _gpu()
    if wanted != "auto":
        if gpu != wanted:
            raise ModelError(
                f"torch {torch.__version__} finds no {wanted} GPU here. Check the GPU's driver and"
                " that this torch was built for it, or use --device cpu."
            )
        if fault := _why_it_cannot_compute(wanted):
            raise ModelError(f"{fault} Use --device cpu.")
        return wanted
    if gpu is None:
        return "cpu"
    bytes_a_weight = 4 if precision == "float32" else 2
    fault = _why_it_cannot_compute(gpu) or _why_too_small(gpu, count_weights() * bytes_a_weight)
    if fault:
        _log.warning("%s The model runs on the CPU instead.", fault)
    return "cpu" if fault else gpu


def plain_dtype(
    device: Hardware, precision: Precision, count_weights: Callable[[], float]
) -> torch.dtype:
    """For weights that are not packed. Some models overflow in float16, and none in bfloat16."""
    if precision in ("fp16", "float32"):
        return torch.float16 if precision == "fp16" else torch.float32
    if device == "cpu" and count_weights() < _MOST_WEIGHTS_IN_FLOAT32:
        return torch.float32
    if device == "cuda" and not torch.cuda.is_bf16_supported(including_emulation=False):
        return torch.float16
    return torch.bfloat16


def has_packed_kernels() -> bool:
    avx2 = bool(torch.cpu.get_capabilities().get("avx2"))
    return avx2 and "fbgemm" in torch.backends.quantized.supported_engines


def check_default_fits_memory(bytes_a_weight: int) -> None:
    def needed(name: str) -> float:
        weights = profile_for(name).billions_of_weights[name]
        return weights * bytes_a_weight + _BESIDE_THE_WEIGHTS_GB

    there = _memory_bytes() / 1e9
    if there < needed(DEFAULT_MODEL):
        smaller = next(
            (name for name in SMALLER_MODELS if needed(name) <= there), SMALLER_MODELS[-1]
        )
        raise ModelError(
            f"{DEFAULT_MODEL} needs about {needed(DEFAULT_MODEL):.1f} GB of memory, and this"
            f" machine has {there:.1f} GB."
            f" Start with --model {smaller}, or name the default with --model to try it anyway."
        )


def _gpu() -> Hardware | None:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else None


def _why_it_cannot_compute(gpu: Hardware) -> str | None:
    """torch also lists a GPU that it has no code for, so only a sum shows whether it works."""
    try:
        torch.ones(2, device=gpu).sum().item()
    except RuntimeError as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        return f"torch {torch.__version__} cannot use this GPU, which may be too old ({cause})."
    return None


def _why_too_small(gpu: Hardware, weight_bytes: float) -> str | None:
    free = torch.cuda.mem_get_info()[0] if gpu == "cuda" else torch.mps.recommended_max_memory()
    needed = weight_bytes / 1e9 + _BESIDE_THEM_ON_A_GPU_GB
    if free / 1e9 < needed:
        return f"The model needs about {needed:.1f} GB, and the GPU has {free / 1e9:.1f} GB free."
    return None


def _memory_bytes() -> int:
    total = psutil.virtual_memory().total
    with contextlib.suppress(OSError, ValueError):  # there is no container, or it has no limit
        total = min(total, int(_CONTAINER_LIMIT.read_text()))
    return total
