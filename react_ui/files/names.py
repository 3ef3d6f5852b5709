"""Names for tables and columns that a model can write without quotes."""

import re
import unicodedata
from collections.abc import Container

_SIGNS = {"%": " percent ", "#": " number "}


def plain_name(text: str, fallback: str) -> str:
    """ "Unit Price ($)" gives unit_price. `fallback` also goes before a leading digit."""
    name = "_".join(_words(text))[:60].rstrip("_")
    if not name:
        return fallback
    return f"{fallback}_{name}" if name[0].isdigit() else name


def name_key(text: str) -> str:
    """The same for all the ways in which a name may be spelt."""
    return "".join(_words(text))


def unused_name(name: str, taken: Container[str]) -> str:
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name}_{number}"
    return candidate


def _words(text: str) -> list[str]:
    text = re.sub(r" [¹²³⁴-⁹]+|\[\d+\]", "", text)  # the mark of a footnote
    text = unicodedata.normalize("NFKD", text.translate(str.maketrans(_SIGNS))).lower()
    text = unicodedata.normalize("NFC", re.sub(r"(?<=[a-z])[\u0300-\u036f]+|['’]", "", text))
    # Marks are kept, since many scripts spell their vowels with them.
    return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in text).split()
