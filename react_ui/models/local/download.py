"""Finds a model's folder, downloading it if need be, and reads it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import torch
from huggingface_hub import errors, snapshot_download
from tqdm import tqdm
from transformers import (
    AutoConfig,
    AutoModelForCausalLM,
    AutoTokenizer,
    PreTrainedConfig,
    PreTrainedModel,
)

from react_ui.errors import ModelError
from react_ui.models.progress import Progress
from react_ui.models.sharing.zero_gpu import on_zero_gpu
from react_ui.profiles import DEFAULT_MODEL

T = TypeVar("T")

_NEEDED_FILES = ("*.json", "*.jinja", "*.model", "*.txt", "model*.safetensors")
_OWN_CODE_ONLY = {"local_files_only": True, "trust_remote_code": False}


def fetch(
    name: str,
    read: Callable[[Path], T],
    progress: Progress,
    files: tuple[str, ...] = _NEEDED_FILES,
) -> T:
    """What `read` makes of the model's folder. The hub is asked only if that fails."""
    path = Path(name).expanduser()
    if path.is_dir():
        if not (path / "config.json").is_file():
            raise ModelError(f"The folder {name} has no config.json, so it holds no model.")
        return read(path)
    if path.is_absolute() or name.startswith(".") or path.exists():
        raise ModelError(f"There is no folder {name}. Give a model's folder or its hub name.")
    wanted: dict[str, Any] = {"allow_patterns": list(files), "ignore_patterns": ["*/*"]}
    try:
        return read(Path(snapshot_download(name, local_files_only=True, **wanted)))
    except (OSError, ValueError):  # not all here yet
        progress(f"Downloading {name}", None)
        bar = _download_bar(name, progress)
        return read(Path(snapshot_download(name, tqdm_class=bar, **wanted)))


def fetch_config(name: str, progress: Progress) -> PreTrainedConfig:
    """A small file, from which much is known before the weights are downloaded."""

    def read(folder: Path) -> PreTrainedConfig:
        config: PreTrainedConfig = AutoConfig.from_pretrained(folder, **_OWN_CODE_ONLY)
        return config

    return fetch(name, read, progress, ("config.json",))


def count_weights(config: PreTrainedConfig) -> int:
    with torch.device("meta"):
        return int(AutoModelForCausalLM.from_config(config).num_parameters())


def _download_bar(name: str, progress: Progress) -> Any:
    class Bar(tqdm):  # type: ignore[type-arg]
        def display(self, msg: str | None = None, pos: int | None = None) -> None:
            if self.unit == "B" and self.total:
                sizes = f"{self.n / 1e9:.1f} of {self.total / 1e9:.1f} GB"
                progress(f"Downloading {name}: {sizes}", min(self.n / self.total, 1))

    return Bar


def read_tokenizer(folder: Path) -> Any:
    return AutoTokenizer.from_pretrained(folder, **_OWN_CODE_ONLY)


def read_network(
    folder: Path, device: str = "cpu", dtype: torch.dtype | None = None
) -> PreTrainedModel:
    """Left as they are, weights are mapped from their files, and take memory only once used.

    accelerate puts each on its device as it is read. ZeroGPU instead needs to see them moved.
    """
    network: PreTrainedModel = AutoModelForCausalLM.from_pretrained(
        folder,
        dtype=dtype or "auto",
        device_map=None if on_zero_gpu() or device == "cpu" else device,
        **_OWN_CODE_ONLY,
    )
    if on_zero_gpu():
        torch.nn.Module.to(network, device)
    network.eval()
    return network


def advice(error: Exception) -> str:
    if isinstance(error, errors.GatedRepoError):
        return "Accept its licence on its hub page, then set HF_TOKEN to a token of yours."
    if isinstance(error, errors.RepositoryNotFoundError | errors.HFValidationError):
        return (
            "There is no such folder or hub model. Check the name, which looks like"
            f" {DEFAULT_MODEL}; for a private model, set HF_TOKEN to a token of yours."
        )
    if isinstance(error, errors.LocalEntryNotFoundError | errors.HfHubHTTPError):
        return (
            "It is not on this machine, and the hub could not be reached or refused it. Check"
            " the name and your connection, or give a model's folder with --model."
        )
    if isinstance(error, MemoryError) or "memory" in str(error):
        return "It does not fit in memory. Choose a smaller --model, or another --device."
    cause = str(error).strip().split("\n")[0]
    return f"{cause} Choose a transformers chat model with --model, such as {DEFAULT_MODEL}."
