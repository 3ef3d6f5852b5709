"""Prepares a model for this machine."""

import hashlib
from functools import partial
from pathlib import Path

import torch
import transformers
from huggingface_hub import constants
from transformers import PreTrainedModel

from react_ui.config import Precision
from react_ui.errors import ModelError
from react_ui.models.loading import Progress
from react_ui.models.local import packing
from react_ui.models.local.attention import can_share_passes
from react_ui.models.local.calibration import SAMPLE
from react_ui.models.local.download import advice, fetch, read_network
from react_ui.models.local.engine import SharedEngine
from react_ui.models.local.memory import check_default_fits
from react_ui.models.local.model import LocalModel
from react_ui.models.local.one_thread import on_model_thread
from react_ui.models.local.plain_engine import PlainEngine
from react_ui.models.local.saved_prompts import SavedPrompts
from react_ui.profiles import DEFAULT_MODEL, profile_for

_INT8_RECIPE = 2  # raise it when 8-bit weights are made or used in a new way
_CONTEXT_TOKENS = 8192
_CONTEXT_BYTES = 2 * 2**30  # the most that one conversation's cache may take
_CACHE_BYTES = 2**30  # for all conversations, unless one alone needs more
_MOST_CONTEXTS_CACHED = 4


def load(
    name: str | None, context_tokens: int | None, precision: Precision, progress: Progress
) -> LocalModel:
    device, chosen, name = _device(), bool(name), name or DEFAULT_MODEL
    if precision == "auto":
        precision = "int8" if name in profile_for(name).checked_in_int8 else "fp16"
    if not chosen:
        in_int8 = precision == "int8" and device == "cpu" and _has_kernels()
        check_default_fits(device, 1 if in_int8 else 4 if precision == "float32" else 2)
    transformers.logging.disable_progress_bar()
    try:
        return _load(name, device, context_tokens, precision, progress)
    except ModelError:
        raise
    except Exception as error:  # the hub, transformers and torch each raise their own kinds
        raise ModelError(f"Could not load {name}. {advice(error)}") from error


def _load(
    name: str, device: str, context_tokens: int | None, precision: Precision, progress: Progress
) -> LocalModel:
    network, tokenizer, folder = fetch(name, progress)
    if not tokenizer.chat_template:
        raise ModelError(
            f"{name} has no chat template. Choose a chat model, such as {DEFAULT_MODEL}."
        )
    shared, prompts_folder = can_share_passes(network), None
    packed = device == "cpu" and precision != "float32" and shared and _has_kernels()
    done = partial(progress, "Preparing the model")
    if not packed:
        dtype = _plain_dtype(network, device, precision)
        for parameter in network.parameters():  # not buffers: position frequencies must stay exact
            parameter.data = parameter.data.to(device, dtype)
        torch.nn.Module.to(network, device)
    elif precision == "fp16":
        dtype = torch.float32
        on_model_thread(packing.pack_fp16, network, done)
    else:
        dtype = torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32
        kept = _int8_folder(folder)
        rounding = partial(progress, "Making a quicker copy of the model, this once")
        afresh, sample = partial(read_network, folder), tokenizer.encode(SAMPLE)
        weights = on_model_thread(packing.rounded_weights, afresh, sample, kept, rounding)
        kernel = on_model_thread(packing.kernel_for, weights, kept)
        on_model_thread(packing.pack_int8, network, weights, kernel, done)
        versions = f"{torch.__version__}-{transformers.__version__}"
        prompts_folder = kept / f"prompts-{kernel}-{dtype.itemsize}-{versions}"
    longest = _longest(network) or context_tokens or _CONTEXT_TOKENS
    if not shared:
        context = min(longest, context_tokens or _CONTEXT_TOKENS)
        return LocalModel(name, network, tokenizer, PlainEngine(network), context)
    token_bytes = _cached_values(network) * dtype.itemsize
    context = min(longest, context_tokens or min(_CONTEXT_TOKENS, _CONTEXT_BYTES // token_bytes))
    capacity = max(context, min(_CACHE_BYTES // token_bytes, _MOST_CONTEXTS_CACHED * context))
    engine = SharedEngine(network, capacity, dtype)
    saved = SavedPrompts(engine, prompts_folder) if prompts_folder else None
    return LocalModel(name, network, tokenizer, engine, context, saved)


def _device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def _has_kernels() -> bool:
    avx2 = bool(torch.cpu.get_capabilities().get("avx2"))
    return avx2 and "fbgemm" in torch.backends.quantized.supported_engines


def _plain_dtype(network: PreTrainedModel, device: str, precision: Precision) -> torch.dtype:
    # Past a billion weights, float32 would not fit in a laptop's memory.
    if precision == "float32" or (device == "cpu" and network.num_parameters() < 1e9):
        return torch.float32
    recent = device == "cuda" and torch.cuda.get_device_capability()[0] >= 8
    return torch.bfloat16 if recent or device == "cpu" else torch.float16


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
