"""Counts tokens for a model that runs elsewhere."""

import re
from collections.abc import Callable
from pathlib import Path

import httpx2
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from tokenizers import Tokenizer

_FILE = "tokenizer.json"
_ASCII_PIECE = re.compile(r" ?[A-Z]?[a-z]{1,3}|[\x00-\x7f]")


def token_counter(name: str) -> Callable[[str], int]:
    """By the model's own tokenizer if `name` is a folder or is on the hub, or else an estimate."""
    path = _find_tokenizer(name)
    if path is None:
        return estimate_tokens
    tokenizer = Tokenizer.from_file(path)
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return lambda text: len(tokenizer.encode(text, add_special_tokens=False))


def estimate_tokens(text: str) -> int:
    """On the high side: three letters, a digit, a sign or a byte of another script is a token."""
    other_bytes = len(text.encode(errors="replace")) - len(text.encode("ascii", errors="ignore"))
    pieces = len(_ASCII_PIECE.findall(text)) + other_bytes
    return pieces + pieces // 8  # a tokenizer made for English cuts other languages finer


def _find_tokenizer(name: str) -> str | None:
    repository = re.fullmatch(r"([\w.-]+/[\w.-]+)(?:[:@].*)?", name)  # a provider may follow
    try:
        if Path(name, _FILE).is_file():
            return str(Path(name, _FILE))
        if not repository:
            return None
        cached = try_to_load_from_cache(repository[1], _FILE)
        return cached if isinstance(cached, str) else hf_hub_download(repository[1], _FILE)
    except (OSError, ValueError, httpx2.HTTPError):
        return None
