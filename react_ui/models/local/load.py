"""Prepares a model for this machine."""

import hashlib
import logging
from functools import partial
from pathlib import Path
from typing import Any, Literal

import torch
import transformers
from huggingface_hub import constants
from transformers import PreTrainedConfig, PreTrainedModel

from react_ui.config import Device, Precision
from react_ui.errors import ModelError
from react_ui.models.local import devices, packing
from react_ui.models.local.attention import can_share_passes
from react_ui.models.local.calibration import SAMPLE
from react_ui.models.local.download import (
    advice,
    count_weights,
    fetch,
    fetch_config,
    read_network,
    read_tokenizer,
)
from react_ui.models.local.engine import SharedEngine
from react_ui.models.local.model import LocalModel
from react_ui.models.local.one_thread import on_model_thread
from react_ui.models.local.plain_engine import PlainEngine
from react_ui.models.local.saved_prompts import SavedPrompts
from react_ui.models.progress import Progress
from react_ui.profiles import DEFAULT_MODEL, profile_for

_INT8_RECIPE = 2  # raise it when 8-bit weights are made or used in a new way
_CONTEXT_TOKENS = 8192
_CONTEXT_BYTES = 2 * 2**30  # the most that one conversation's cache may take
_CACHE_BYTES = 2**30  # for all conversations, unless one alone needs more
_MOST_CONTEXTS_CACHED = 4

_Packed = Literal["int8", "fp16"]  # the forms for which an x86 CPU has quick kernels

_log = logging.getLogger(__name__)


def load(
    name: str | None,
    context_tokens: int | None,
    precision: Precision,
    device: Device,
    progress: Progress,
) -> LocalModel:
    chosen, name = bool(name), name or DEFAULT_MODEL
    transformers.logging.disable_progress_bar()
    try:
        hardware = devices.choose_device(device, precision, partial(_weights, name, progress))
        if hardware == "cpu" and not chosen:
            in_int8 = _packed_as(name, hardware, precision) == "int8"
            devices.check_default_fits_memory(1 if in_int8 else 4 if precision == "float32" else 2)
        return _load(name, hardware, context_tokens, precision, progress)
    except ModelError:
        raise
    except Exception as error:  # the hub, transformers and torch each raise their own kinds
        raise ModelError(f"Could not load {name}. {advice(error)}") from error


def _load(
    name: str,
    device: devices.Hardware,
    context_tokens: int | None,
    precision: Precision,
    progress: Progress,
) -> LocalModel:
    config = fetch_config(name, progress)

    def read(folder: Path) -> tuple[PreTrainedModel, _Packed | None, Any, Path]:
        progress(f"Loading {name}", None)
        return *_network(name, folder, config, device, precision), read_tokenizer(folder), folder

    network, packed, tokenizer, folder = fetch(name, read, progress)
    if not tokenizer.chat_template:
        raise ModelError(
            f"{name} has no chat template. Choose a chat model, such as {DEFAULT_MODEL}."
        )
    if precision == "int8" and not packed:
        _log.warning("%s cannot be packed in 8 bits here, so it runs in %s.", name, network.dtype)
    dtype, prompts_folder = torch.float32 if packed else network.dtype, None
    if packed == "fp16":
        on_model_thread(packing.pack_fp16, network, partial(progress, "Preparing the model"))
    elif packed == "int8":
        dtype = torch.bfloat16  # finer than 8-bit weights need, and half the size
        prompts_folder = _pack_int8(network, folder, tokenizer.encode(SAMPLE), progress)
    longest = _longest(network) or context_tokens or _CONTEXT_TOKENS
    if not (packed or can_share_passes(network)):
        context = min(longest, context_tokens or _CONTEXT_TOKENS)
        return LocalModel(name, network, tokenizer, PlainEngine(network), context)
    token_bytes = _cached_values(network) * dtype.itemsize
    context = min(longest, context_tokens or min(_CONTEXT_TOKENS, _CONTEXT_BYTES // token_bytes))
    capacity = max(context, min(_CACHE_BYTES // token_bytes, _MOST_CONTEXTS_CACHED * context))
    engine = SharedEngine(network, capacity, dtype)
    saved = SavedPrompts(engine, prompts_folder) if prompts_folder else None
    return LocalModel(name, network, tokenizer, engine, context, saved)


def _network(
    name: str,
    folder: Path,
    config: PreTrainedConfig,
    device: devices.Hardware,
    precision: Precision,
) -> tuple[PreTrainedModel, _Packed | None]:
    """The network, ready on its device unless it is still to be packed."""
    if _is_quantised(config):
        return read_network(folder, device), None
    packed = _packed_as(name, device, precision)
    if packed and can_share_passes(network := read_network(folder)):
        return network, packed
    dtype = devices.plain_dtype(device, precision, partial(count_weights, config))
    return read_network(folder, device, dtype), None


def _weights(name: str, progress: Progress) -> float:
    """How many weights need room. Quantised ones count as none, since only trying tells."""
    if billions := profile_for(name).billions_of_weights.get(name):
        return billions * 1e9
    config = fetch_config(name, progress)
    return 0 if _is_quantised(config) else count_weights(config)


def _is_quantised(config: PreTrainedConfig) -> bool:
    return bool(getattr(config, "quantization_config", None))


def _packed_as(name: str, device: devices.Hardware, precision: Precision) -> _Packed | None:
    if device != "cpu" or precision == "float32" or not devices.has_packed_kernels():
        return None
    if precision == "auto":
        return "int8" if name in profile_for(name).checked_in_int8 else "fp16"
    return precision


def _pack_int8(
    network: PreTrainedModel, folder: Path, sample: list[int], progress: Progress
) -> Path:
    """Gives the folder for prompts that these weights have read."""
    kept, afresh = _int8_folder(folder), partial(read_network, folder)
    rounding = partial(progress, "Making a quicker copy of the model, this once")
    weights = on_model_thread(packing.rounded_weights, network, afresh, sample, kept, rounding)
    kernel = on_model_thread(packing.kernel_for, network, weights, kept)
    done = partial(progress, "Preparing the model")
    on_model_thread(packing.pack_int8, network, weights, kernel, done)
    versions = f"{torch.__version__}-{transformers.__version__}"
    return kept / f"prompts-{kernel}-{versions}"


def _int8_folder(folder: Path) -> Path:
    weights = sorted([*folder.glob("*.safetensors"), *folder.glob("*.bin")])
    stamps = [(str(f.resolve()), f.stat().st_size, f.stat().st_mtime_ns) for f in weights]
    key = hashlib.sha256(repr((_INT8_RECIPE, stamps)).encode()).hexdigest()[:16]
    return Path(constants.HF_ASSETS_CACHE, "react-ui", "int8", key)


def _longest(network: PreTrainedModel) -> int | None:
    config = network.config.get_text_config()
    rope = getattr(config, "rope_parameters", None) or {}
    if rope.get("rope_type") == "longrope":  # past this, every cached key would have to change
        return int(rope["original_max_position_embeddings"])
    return getattr(config, "max_position_embeddings", None)


def _cached_values(network: PreTrainedModel) -> int:
    """How many numbers the cache holds for each token."""
    config = network.config.get_text_config()
    heads = config.num_attention_heads
    width = getattr(config, "head_dim", None) or config.hidden_size // heads
    key_heads = getattr(config, "num_key_value_heads", None) or heads
    return int(2 * config.num_hidden_layers * key_heads * width)
