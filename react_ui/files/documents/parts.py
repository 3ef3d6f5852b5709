"""Reads a document by place and not by words: all of it, one part, or a little of each section."""

from bisect import bisect_left
from dataclasses import dataclass
from itertools import accumulate, groupby

from react_ui.files.content import Document, Passage
from react_ui.files.documents.load import sentences
from react_ui.files.text import counted, shorten

PART_BYTES = 2_200  # about 550 tokens, and a small model is shown 700 of one result
_LABEL_BYTES = 12
_MAX_EXCERPTS = 12


@dataclass(frozen=True)
class Overview:
    excerpts: list[tuple[int, Passage]]  # each with the number of the part that it is from
    covers: str


def size_of(passage: Passage) -> int:
    return len((passage.text + passage.heading).encode()) + _LABEL_BYTES


def parts_of(document: Document) -> list[range]:
    """Runs of passages that each fit in one reply."""
    starts, room = [], 0
    for index, passage in enumerate(document.passages):
        if (room := room - size_of(passage)) < 0:
            starts.append(index)
            room = PART_BYTES - size_of(passage)
    return list(map(range, starts, [*starts[1:], len(document.passages)]))


def overview(document: Document, room: int) -> Overview:
    """The opening of each section or page, or of evenly spaced ones if there are too many."""
    passages, most = document.passages, max(1, _MAX_EXCERPTS * room // PART_BYTES)
    headed = len({passage.heading for passage in passages}) > 2
    units = groupby(enumerate(passages), lambda each: each[1].heading if headed else each[1].page)
    starts = [next(members)[0] for _, members in units]
    unit = "section" if headed else document.page_word
    ends = list(accumulate(len(passage.text) for passage in passages))
    lengths = [
        ends[stop - 1] - ends[start] for start, stop in zip(starts, [*starts[1:], 0], strict=True)
    ]
    if 2 < len(starts) <= 2 * most and max(lengths) < ends[-1] / 2:
        chosen, covers = starts, f"the opening of each of its {len(starts)} {unit}s"
    else:
        chosen = sorted({bisect_left(ends, ends[-1] * step / most) for step in range(most)})
        covers = f"{counted(len(chosen), 'excerpt')}, evenly spaced"
    parts = [part.start for part in parts_of(document)]
    excerpts = []
    for left, index in zip(range(len(chosen), 0, -1), chosen, strict=True):
        heading = shorten(passages[index].heading, 40)
        share = room // left - len(heading.encode()) - 2 * _LABEL_BYTES
        excerpt = Passage(_opening(passages[index].text, share), heading, passages[index].page)
        excerpts.append((bisect_left(parts, index + 1), excerpt))
        room -= size_of(excerpt) + _LABEL_BYTES
    percent = 100 * sum(len(each.text) for _, each in excerpts) // ends[-1]
    return Overview(excerpts, f"{covers} ({percent or 'under 1'}% of the text)")


def _opening(text: str, size: int) -> str:
    """Whole sentences if they fill most of the room, and otherwise whole words."""
    text = text.replace("\n", " / " if " | " in text else " ")
    runs = accumulate(sentences(text), "{} {}".format)
    whole = max((run for run in runs if len(run.encode()) <= size), key=len, default="")
    if len(whole.encode()) >= min(size / 2, len(text.encode())) and whole:
        return whole
    cut = text.encode()[: max(size, 20)].decode(errors="ignore")
    return (cut.rpartition(" ")[0] or cut) + "…"
