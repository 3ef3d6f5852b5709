"""Tensors kept to make the next start quicker. If a file fails, that start is only slower."""

import contextlib
import os
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

Tensors = dict[str, torch.Tensor]


def load_tensors(file: Path) -> Tensors | None:
    """The file is mapped, and takes memory only as it is used."""
    try:
        return load_file(file)
    except (OSError, SafetensorError):
        return None


def save_tensors(tensors: Tensors, file: Path) -> None:
    partial = file.with_suffix(f".{os.getpid()}")
    with contextlib.suppress(OSError, SafetensorError):
        file.parent.mkdir(parents=True, exist_ok=True)
        try:
            save_file(tensors, partial)
            partial.replace(file)
        finally:
            partial.unlink(missing_ok=True)
