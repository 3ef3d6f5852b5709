"""Keeps system prompts on disk as the model has read them, so that a new start need not."""

import contextlib
import hashlib
from collections.abc import Sequence
from pathlib import Path

import torch

from react_ui.models.local.cache import shared_length
from react_ui.models.local.engine import SharedEngine
from react_ui.models.local.tensor_files import load_tensors, save_tensors

_MOST_FILES = 4
_WORTH_SAVING_TOKENS = 64  # fewer, such as a new date, are quicker to read than to save


class SavedPrompts:
    def __init__(self, engine: SharedEngine, folder: Path) -> None:
        self._engine, self._folder = engine, folder

    def restore(self, tokens: Sequence[int]) -> int:
        """Puts the longest saved start of `tokens` in the cache, and gives its length."""
        best, length = {}, 0
        for file in self._folder.glob("*.safetensors"):
            if saved := load_tensors(file):
                shared = shared_length(saved.pop("tokens").tolist(), list(tokens))
                if shared > length:
                    best, length = saved, shared
        self._engine.tree.tick()
        path = self._engine.tree.find(tokens[:length])
        if (known := len(path)) < length:
            self._engine.tree.extend(path, tokens[known:length])
            with torch.inference_mode():
                for layer in {int(name.partition(".")[0]) for name in best}:
                    states = [best[f"{layer}.{part}"][:, known:length] for part in range(2)]
                    self._engine.store.write(layer, torch.tensor(path[known:]), states)
        return length

    def save(self, tokens: Sequence[int], restored: int) -> None:
        if len(tokens) - restored < _WORTH_SAVING_TOKENS:
            return
        path = self._engine.tree.find(tokens)
        saved = {
            f"{layer}.{part}": buffer[:, path]
            for layer, buffers in self._engine.store.layers.items()
            for part, buffer in enumerate(buffers)
        }
        name = hashlib.sha256(repr(tokens).encode()).hexdigest()[:16]
        saved["tokens"] = torch.tensor(tokens[: len(path)])
        save_tensors(saved, self._folder / f"{name}.safetensors")
        with contextlib.suppress(OSError):
            files = sorted(self._folder.iterdir(), key=lambda file: file.stat().st_mtime)
            for file in files[:-_MOST_FILES]:
                file.unlink()
