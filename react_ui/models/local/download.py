"""Finds a model's folder, downloading it if need be, and reads it."""

from pathlib import Path
from typing import Any

from huggingface_hub import errors, snapshot_download
from tqdm import tqdm
from transformers import AutoModelForCausalLM, AutoTokenizer, PreTrainedModel

from react_ui.errors import ModelError
from react_ui.models.loading import Progress
from react_ui.profiles import DEFAULT_MODEL

_NEEDED_FILES = ["*.json", "*.jinja", "*.model", "*.txt", "model*.safetensors"]
_OWN_CODE_ONLY = {"local_files_only": True, "trust_remote_code": False}


def fetch(name: str, progress: Progress) -> tuple[PreTrainedModel, Any, Path]:
    """The network, its tokenizer and their folder."""

    def read(folder: str | Path) -> tuple[PreTrainedModel, Any, Path]:
        progress(f"Loading {name}", None)
        network = read_network(Path(folder))
        return network, AutoTokenizer.from_pretrained(folder, **_OWN_CODE_ONLY), Path(folder)

    path = Path(name).expanduser()
    if path.is_dir():
        if not (path / "config.json").is_file():
            raise ModelError(f"The folder {name} has no config.json, so it holds no model.")
        return read(path)
    if path.is_absolute() or name.startswith(".") or path.exists():
        raise ModelError(f"There is no folder {name}. Give a model's folder or its hub name.")
    wanted: dict[str, Any] = {"allow_patterns": _NEEDED_FILES, "ignore_patterns": ["*/*"]}
    try:
        return read(snapshot_download(name, local_files_only=True, **wanted))
    except (OSError, ValueError):  # not all here yet
        progress(f"Downloading {name}", None)
        return read(snapshot_download(name, tqdm_class=_download_bar(name, progress), **wanted))


def _download_bar(name: str, progress: Progress) -> Any:
    class Bar(tqdm):  # type: ignore[type-arg]
        def display(self, msg: str | None = None, pos: int | None = None) -> None:
            if self.unit == "B" and self.total:
                sizes = f"{self.n / 1e9:.1f} of {self.total / 1e9:.1f} GB"
                progress(f"Downloading {name}: {sizes}", min(self.n / self.total, 1))

    return Bar


def read_network(folder: Path) -> PreTrainedModel:
    """Its weights are mapped from their files, and take memory only once they are used."""
    network: PreTrainedModel = AutoModelForCausalLM.from_pretrained(
        folder, dtype="auto", **_OWN_CODE_ONLY
    )
    network.eval()
    return network


def advice(error: Exception) -> str:
    if isinstance(error, errors.GatedRepoError):
        return "Accept its licence on its hub page, then log in with `hf auth login`."
    if isinstance(error, errors.RepositoryNotFoundError | errors.HFValidationError):
        return (
            "There is no such folder or hub model. Check the name, which looks like"
            f" {DEFAULT_MODEL}; for a private model, log in with `hf auth login`."
        )
    if isinstance(error, errors.LocalEntryNotFoundError | errors.HfHubHTTPError):
        return (
            "It is not on this machine, and the hub could not be reached or refused it. Check"
            " the name and your connection, or give a model's folder with --model."
        )
    if isinstance(error, MemoryError) or "memory" in str(error):
        return "It does not fit in memory. Choose a smaller model with --model."
    cause = str(error).strip().split("\n")[0]
    return f"{cause} Choose a transformers chat model with --model, such as {DEFAULT_MODEL}."
