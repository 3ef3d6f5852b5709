"""Whether a model fits this machine, which is known before it is downloaded."""

import contextlib
from pathlib import Path

import psutil
import torch

from react_ui.errors import ModelError
from react_ui.profiles import DEFAULT_MODEL, SMALLER_MODELS, profile_for

_BESIDE_THE_WEIGHTS_GB = 2.5  # the cache, the libraries and the page
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def check_default_fits(device: str, bytes_a_weight: int) -> None:
    def needed(name: str) -> float:
        weights = profile_for(name).billions_of_weights[name]
        return weights * bytes_a_weight + _BESIDE_THE_WEIGHTS_GB

    there = _memory_bytes(device) / 1e9
    if there < needed(DEFAULT_MODEL):
        smaller = next(
            (name for name in SMALLER_MODELS if needed(name) <= there), SMALLER_MODELS[-1]
        )
        raise ModelError(
            f"{DEFAULT_MODEL} needs about {needed(DEFAULT_MODEL):.1f} GB of memory, and this"
            f" {'GPU' if device == 'cuda' else 'machine'} has {there:.1f} GB."
            f" Start with --model {smaller}, or name the default with --model to try it anyway."
        )


def _memory_bytes(device: str) -> int:
    if device == "cuda":
        return int(torch.cuda.get_device_properties(0).total_memory)
    total = psutil.virtual_memory().total
    with contextlib.suppress(OSError, ValueError):  # there is no container, or it has no limit
        total = min(total, int(_CONTAINER_LIMIT.read_text()))
    return total
