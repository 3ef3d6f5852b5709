"""Ranks passages by BM25, with all the attached documents as one collection."""

import heapq
import math
import re
import threading
from collections import Counter, defaultdict
from collections.abc import Sequence

from react_ui.files.content import Document
from react_ui.files.documents.terms import terms

_RESULT_BYTES = 1_500  # about 350 tokens
_LABEL_BYTES = 50
_CANDIDATES = 30
_MAX_QUERY_TERMS = 100
_SATURATION, _LENGTH_WEIGHT = 1.2, 0.5
_MIN_SHARE_OF_BEST = 0.25

Key = tuple[int, int]  # of a document, and of a passage in it


def search(query: str, collection: Sequence[Document], cancelled: threading.Event) -> list[Key]:
    """The best passages that fit in a short reply, best first."""
    scores = _scores(terms(query)[:_MAX_QUERY_TERMS], collection, cancelled)
    chosen: list[Key] = []
    room = _RESULT_BYTES
    for number, index in _ranked(scores, query, collection) if scores else ():
        passage = collection[number].passages[index]
        size = len((passage.columns + passage.text).encode()) + _LABEL_BYTES
        if size <= room:
            chosen.append((number, index))
            room -= size
    return chosen


def _scores(
    wanted: list[str], collection: Sequence[Document], cancelled: threading.Event
) -> dict[Key, float]:
    total = sum(len(document.passages) for document in collection)
    usual = sum(sum(document.lengths) for document in collection) / total or 1
    scores: defaultdict[Key, float] = defaultdict(float)
    for term in dict.fromkeys(wanted):
        if cancelled.is_set():
            break
        counts = [Counter(document.postings.get(term, ())) for document in collection]
        holders = sum(map(len, counts))
        rarity = math.log(1 + (total - holders + 0.5) / (holders + 0.5))
        for number, document in enumerate(collection):
            for index, count in counts[number].items():
                length = 1 + _LENGTH_WEIGHT * (document.lengths[index] / usual - 1)
                scores[number, index] += rarity * count / (count + _SATURATION * length)
    return scores


def _ranked(scores: dict[Key, float], query: str, collection: Sequence[Document]) -> list[Key]:
    """A section counts for more if the query names it, or if the best passage refers to it."""
    best = {key: scores[key] for key in heapq.nlargest(_CANDIDATES, scores, key=scores.__getitem__)}
    top = max(best.values())

    def favour_sections_named_in(text: str, but_not: str, weight: float) -> None:
        named = f" {' '.join(terms(text))} "
        for number, index in best:
            passages = collection[number].passages
            heading = passages[index].heading
            subject = " ".join(terms(re.split(r"[(,]", heading)[0]))
            if subject and f" {subject} " in named and f" {subject} " not in but_not:
                opens = index == 0 or passages[index - 1].heading != heading
                best[number, index] += top * weight * (1 if opens else 0.4)

    favour_sections_named_in(query, "", 0.5)
    number, index = max(best, key=best.__getitem__)
    first = collection[number].passages[index]
    favour_sections_named_in(first.text, f" {' '.join(terms(f'{query} {first.heading}'))} ", 0.4)
    ranked = sorted(best, key=best.__getitem__, reverse=True)
    return [key for key in ranked if best[key] >= top * _MIN_SHARE_OF_BEST]
