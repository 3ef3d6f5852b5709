"""Text as every reader of files needs it."""

import re
import unicodedata
from pathlib import Path

_ENCODINGS = [
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("cp1252", "cp1251", "gb18030", "cp932", "cp949"),
]
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f\xad\u200b\ufeff\ud800-\udfff]")


def encoding_of(path: Path) -> str:
    import chardet

    data = path.read_bytes()
    found = chardet.detect(data, max_bytes=len(data), include_encodings=_ENCODINGS)
    return found["encoding"] or "utf-8"


def read_text(path: Path) -> str:
    return path.read_text(encoding=encoding_of(path))


def tidy(text: str) -> str:
    """One line with single spaces, so that texts which look the same are the same."""
    if not text.isprintable():
        text = _INVISIBLE.sub("", text)
    return " ".join(unicodedata.normalize("NFC", text).split())


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def quoted(text: str) -> str:
    return f'"{shorten(tidy(text), 40)}"'


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" + ("" if count == 1 else "s")


def listed(items: list[str], limit: int) -> str:
    """As many items as fit in `limit` characters, and how many more there are."""
    shown: list[str] = []
    for item in items:
        limit -= len(item) + 2
        if shown and limit < 0:
            return f"{', '.join(shown)} and {len(items) - len(shown)} more"
        shown.append(item)
    return ", ".join(shown)
