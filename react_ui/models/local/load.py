"""Finds, downloads and prepares a model for this machine."""

import hashlib
from functools import partial
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import constants, errors, snapshot_download
from tqdm import tqdm
from transformers import AutoModelForCausalLM, AutoTokenizer, PreTrainedModel

from react_ui.config import Precision
from react_ui.errors import ModelError
from react_ui.models.loading import CPU_MODEL, GPU_MODEL, Progress
from react_ui.models.local.attention import use_paged_attention
from react_ui.models.local.cache import can_rewind
from react_ui.models.local.calibration import SAMPLE
from react_ui.models.local.model import LocalModel
from react_ui.models.local.one_thread import on_model_thread
from react_ui.models.local.packing import pack_fp16, pack_int8

# Rounding to 8 bits ruins some models, so it is the default only where it has been measured.
_CHECKED_IN_INT8 = (CPU_MODEL,)
_INT8_RECIPE = 1  # raise it when the 8-bit weights are made in a new way
_CONTEXT_TOKENS = 8192
_CACHE_BYTES = 2 * 2**30
_NEEDED_FILES = ["*.json", "*.jinja", "*.model", "*.txt", "model*.safetensors"]


def load(
    name: str | None, context_tokens: int | None, precision: Precision, progress: Progress
) -> LocalModel:
    device = _device()
    name = name or (CPU_MODEL if device == "cpu" else GPU_MODEL)
    transformers.logging.disable_progress_bar()
    try:
        network, tokenizer, folder = _fetch(name, progress)
        if not tokenizer.chat_template:
            raise ModelError(
                f"{name} has no chat template. Choose a chat model, such as {CPU_MODEL}."
            )
        if device == "cpu":
            if precision == "auto":
                precision = "int8" if name in _CHECKED_IN_INT8 else "fp16"
            sample = tokenizer.encode(SAMPLE)
            on_model_thread(_prepare_for_cpu, network, sample, folder, precision, progress)
        else:
            recent = device == "cuda" and torch.cuda.get_device_capability()[0] >= 8
            _cast(network, torch.bfloat16 if recent else torch.float16).to(device)
    except ModelError:
        raise
    except Exception as error:  # the hub, transformers and torch each raise their own kinds
        raise ModelError(f"Could not load {name}. {_advice(error)}") from error
    return LocalModel(name, network, tokenizer, _context(network, context_tokens))


def _device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def _fetch(name: str, progress: Progress) -> tuple[PreTrainedModel, Any, Path]:
    def read(folder: str | Path) -> tuple[PreTrainedModel, Any, Path]:
        progress(f"Loading {name}", None)
        options = {"local_files_only": True, "trust_remote_code": False}
        network = AutoModelForCausalLM.from_pretrained(folder, dtype="auto", **options)
        return network.eval(), AutoTokenizer.from_pretrained(folder, **options), Path(folder)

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


def _prepare_for_cpu(
    network: PreTrainedModel,
    sample: list[int],
    folder: Path,
    precision: Precision,
    progress: Progress,
) -> None:
    packable = "fbgemm" in torch.backends.quantized.supported_engines and can_rewind(network.config)
    if precision == "float32" or not (packable and torch.cpu.get_capabilities().get("avx2")):
        # Past a billion weights, float32 would not fit in a laptop's memory.
        roomy = precision == "float32" or network.num_parameters() < 1e9
        _cast(network, torch.float32 if roomy else torch.bfloat16)
        return
    done = partial(progress, "Preparing the model")
    if precision == "int8":
        pack_int8(network, sample, _int8_folder(folder), done)
        use_paged_attention(network)
    else:
        pack_fp16(network, done)


def _cast(network: PreTrainedModel, dtype: torch.dtype) -> torch.nn.Module:
    """Weights only: position frequencies are buffers, and must keep their precision."""
    for parameter in network.parameters():
        parameter.data = parameter.data.to(dtype)
    return network


def _int8_folder(folder: Path) -> Path:
    weights = sorted([*folder.glob("*.safetensors"), *folder.glob("*.bin")])
    stamps = [(str(f.resolve()), f.stat().st_size, f.stat().st_mtime_ns) for f in weights]
    key = hashlib.sha256(repr((_INT8_RECIPE, stamps)).encode()).hexdigest()[:16]
    return Path(constants.HF_ASSETS_CACHE, "react-ui", "int8", key)


def _context(network: PreTrainedModel, wanted: int | None) -> int:
    config = network.config.get_text_config()
    longest: int = getattr(config, "max_position_embeddings", None) or wanted or _CONTEXT_TOKENS
    if wanted or not can_rewind(network.config):
        return min(longest, wanted or _CONTEXT_TOKENS)
    heads = config.num_attention_heads
    width = getattr(config, "head_dim", None) or config.hidden_size // heads
    values = 2 * config.num_hidden_layers * (getattr(config, "num_key_value_heads", 0) or heads)
    fitting: int = _CACHE_BYTES // (values * width * network.dtype.itemsize)
    return min(longest, _CONTEXT_TOKENS, fitting)


def _advice(error: Exception) -> str:
    if isinstance(error, errors.GatedRepoError):
        return "Accept its licence on its hub page, then log in with `hf auth login`."
    if isinstance(error, errors.RepositoryNotFoundError | errors.HFValidationError):
        return (
            "There is no such folder or hub model. Check the name, which looks like"
            f" {CPU_MODEL}; for a private model, log in with `hf auth login`."
        )
    if isinstance(error, errors.LocalEntryNotFoundError | errors.HfHubHTTPError):
        return (
            "It is not on this machine, and the hub could not be reached or refused it. Check"
            " the name and your connection, or give a model's folder with --model."
        )
    if isinstance(error, MemoryError) or "memory" in str(error):
        return "It does not fit in memory. Choose a smaller model with --model."
    cause = str(error).strip().split("\n")[0]
    return f"{cause} Choose a transformers chat model with --model, such as {CPU_MODEL}."
