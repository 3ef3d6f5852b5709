"""The way in to a local model. Importing this does not import torch."""

import os
from collections.abc import Callable

from react_ui.config import Precision
from react_ui.models.protocol import Model

CPU_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
GPU_MODEL = "Qwen/Qwen2.5-3B-Instruct"

Progress = Callable[[str, float | None], None]  # what is happening, and how much of it is done


def load_model(
    name: str | os.PathLike[str] | None = None,
    *,
    context_tokens: int | None = None,
    precision: Precision = "auto",
    progress: Progress | None = None,
) -> Model:
    """Loads a transformers chat model by hub name or folder. Raises ModelError if it cannot."""
    report = progress or (lambda text, fraction: None)
    report("Starting", None)
    from react_ui.models.local.load import load

    return load(os.fspath(name) if name else None, context_tokens, precision, report)
