"""Counts tokens for a model that runs elsewhere."""

import re
from collections.abc import Callable
from pathlib import Path

import httpx2
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from tokenizers import Tokenizer

_FILE = "tokenizer.json"
_PIECE = re.compile(
    r"""[ ]?[A-Z]?(?:(?<![a-z])[a-z]{1,7}\b|[a-z]{1,3})  # a short word, or part of a long one
    | [ ]?[\u0370-\u04ff\u0600-\u06ff]{1,2}  # Greek, Cyrillic and Arabic
    | [ ]?[!-/:-@\[-`{-~]{1,2} | \s{2,8} | [ ]?[^\d\s] | .""",
    re.S | re.X,
)
_EMOJI = re.compile(r"[\U00010000-\U0010ffff]")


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
    """A little high for the large vocabularies of today's models, in any script."""
    pieces = len(_PIECE.findall(text)) + 2 * len(_EMOJI.findall(text))
    return pieces + pieces // 8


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
