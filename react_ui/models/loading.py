"""The way in to a local model. Importing this does not import torch."""

import os

from react_ui.config import Device, Precision
from react_ui.models.progress import Progress
from react_ui.models.protocol import Model

__all__ = ["Progress", "load_model"]

# Between operations OpenMP's threads spin, by default for milliseconds. If another program then
# holds a core, each operation waits out a whole time slice, and the model is tens of times slower.
_BRIEF_SPINNING = {"GOMP_SPINCOUNT": "2000", "KMP_BLOCKTIME": "0"}


def load_model(
    name: str | os.PathLike[str] | None = None,
    *,
    context_tokens: int | None = None,
    precision: Precision = "auto",
    device: Device = "auto",
    progress: Progress | None = None,
) -> Model:
    """Loads a transformers chat model by hub name or folder. Raises ModelError if it cannot."""
    report = progress or (lambda text, fraction: None)
    report("Starting", None)
    for variable, value in _BRIEF_SPINNING.items():  # read once, when torch is imported
        os.environ.setdefault(variable, value)
    from react_ui.models.local.load import load

    return load(os.fspath(name) if name else None, context_tokens, precision, device, report)
