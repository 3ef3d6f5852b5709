"""Text as the terms by which it is found."""

import re
import unicodedata
from functools import lru_cache
from itertools import chain

_UNSPACED = r"\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_TOKEN = re.compile(rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]|[\u0900-\u0963])+)")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3})")
_STOP_WORDS = frozenset(
    """a an and are as at be been by did do does for from had has have he her his how in is it its
    many much of on or s she that the their they this to was were what when where which who whom
    whose why with 的 了 是 在 和 吗 呢 什 么 什么 多少""".split()  # noqa: SIM905
)


def terms(text: str) -> list[str]:
    """Stems of words. Scripts without spaces give each character and each pair."""
    return list(chain.from_iterable(map(_terms_of_word, text.split())))


@lru_cache(maxsize=100_000)
def _terms_of_word(text: str) -> list[str]:
    if not text.isascii():
        text = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
        text = unicodedata.normalize("NFC", text)
    found: list[str] = []
    for run, word in _TOKEN.findall(_THOUSANDS.sub("", text.casefold())):
        if run:
            pieces = [*run, *map(str.__add__, run, run[1:])]
            found += [piece for piece in pieces if piece not in _STOP_WORDS]
        elif word not in _STOP_WORDS:
            found.append(_stem(word))
    return found


@lru_cache(maxsize=100_000)
def _stem(word: str) -> str:
    from Stemmer import Stemmer  # type: ignore[import-not-found]

    stem: str = Stemmer("english", 0).stemWord(word)  # a stemmer must not be shared by threads
    return stem
