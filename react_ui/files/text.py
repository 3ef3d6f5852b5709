"""Text as every reader of files needs it."""

import re
import unicodedata
from itertools import filterfalse
from pathlib import Path

from react_ui.errors import InputError

NOT_TEXT = "it is not text in a known encoding. Save it as UTF-8."
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f\xad\u200b\ufeff\ud800-\udfff]")


def encoding_of(path: Path) -> str:
    import chardet

    data = path.read_bytes()
    found = chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO,
        exclude_encodings=["big5", "cp874", "tis-620"],  # a lone ö or £ is often taken for these
        max_bytes=len(data),
        prefer_superset=True,
    )
    if not found["encoding"] and b"\0" in data[:100]:
        raise InputError(NOT_TEXT, "unreadable")
    return found["encoding"] or "utf-8"  # text with control codes, such as a terminal's colours


def encoding_notes(path: Path, encoding: str) -> list[str]:
    """Any encoding but Unicode is a guess, so the user is shown a word to check it by."""
    if encoding.lower().startswith("utf"):
        return []
    with path.open(encoding=encoding) as file:
        line = next(filterfalse(str.isascii, file), "")
    word = next(filterfalse(str.isascii, re.split(r"[ \t,;|]", line)), None)
    advice = "If that is garbled, save it as UTF-8."
    return (
        [f"The file was read as {encoding}, which gives {quoted(word)}. {advice}"] if word else []
    )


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


def listed(items: list[str], limit: int, separator: str = ", ") -> str:
    """As many items as fit in `limit` characters, and how many more there are."""
    shown: list[str] = []
    for item in items:
        limit -= len(item) + 2
        if shown and limit < 0:
            return f"{separator.join(shown)} and {len(items) - len(shown)} more"
        shown.append(item)
    return separator.join(shown)
