"""Finds a block's header, with any title above it and units below it."""

import re
from collections.abc import Iterable
from itertools import accumulate

from react_ui.files.content import Verdict
from react_ui.files.tables.grid import Grid
from react_ui.files.tables.kinds import (
    HEAD_ROWS,
    SAMPLE_ROWS,
    Rows,
    filled,
    is_value,
    kind_of,
    names_values,
    periods,
    value_columns,
)

_USUAL_TITLE_ROWS = 10


def take_header(grid: Grid) -> int | None:
    """Gives the number of the header's row."""
    first = grid.index(grid.top) or 0
    head = grid.rows(0, first + HEAD_ROWS)
    start = first + _header_index(head[first:], [gap - first for gap in grid.gaps()[:1]])
    # A full row of names above the header may be the header itself, over a row of data.
    rival = start > first and len({*head[start - 1]} - {""}) == len(head[start]) > 1
    if rival and grid.decisions.get(grid.numbers[start - 1]) is False:
        start, rival = start - 1, False
    headings, below = head[start], head[start + 1 : start + SAMPLE_ROWS]
    columns = value_columns(below)
    header = [start]
    if columns and all(is_value(headings[at]) for at in columns) and not periods(headings, below):
        grid.notes.append("There is no header, so the columns are numbered.")
        headings, header = [""] * len(headings), []
    elif start and grid.numbers[start - 1] == grid.numbers[start] - 1:
        upper = head[start - 1]
        unclear = "" in headings or len({*headings}) < len(headings) or upper[0] == headings[0]
        if unclear and filled(upper) > 1:
            groups: Iterable[str] = accumulate(upper, lambda left, own: own or left)
            pairs = zip(groups, headings, strict=True)
            headings = [own if group == own else f"{group} {own}".strip() for group, own in pairs]
            grid.notes.append("The two rows of the header were joined.")
            header.insert(0, start - 1)
    for cells, heading in zip(grid.columns, headings, strict=True):
        cells.heading = heading
    above = range(min([start, *header]))
    verdicts = dict.fromkeys(above, Verdict("a title", doubtful=len(above) > _USUAL_TITLE_ROWS))
    if rival and start - 1 in verdicts and not re.search(r"\d{4}|:", " ".join(head[start - 1])):
        verdicts[start - 1] = Verdict("a title over the header", doubtful=True)
    if header and below[2:] and _is_units(below[0], below[1:]):
        verdicts[start + 1] = Verdict("units")
    number = grid.numbers[start] if header else None
    grid.judge(verdicts, header)
    return number


def _header_index(head: Rows, gaps: list[int]) -> int:
    """The first row that is about as wide as the table, unless the next is more of a header."""
    counts = list(map(filled, head))
    usual = sorted(counts)[len(counts) * 3 // 4]
    if usual == 1 and any(filled(row) > 1 and not any(map(is_value, row)) for row in head[:3]):
        usual = 2  # a table that is mostly blank
    if usual == 1:  # a list, whose title only a gap can show
        return gaps[0] if gaps and 0 < gaps[0] < 3 and not is_value(max(head[gaps[0]])) else 0
    start = next(index for index, count in enumerate(counts) if count > usual / 2)
    if not head[0][0] and counts[0] == len(head[0]) - 1 == usual - 1:
        start = 0  # only the corner is blank, above the names of the rows
    for index in range(start + 1, min(len(head) - 1, start + 15)):
        cells, upper, below = head[index], head[index - 1], head[index + 1 : index + SAMPLE_ROWS]
        if not names_values(cells, below):
            continue
        wider = counts[index] > max(counts[start:index])
        if index > start + 1:  # below details such as "Room:, 12", which are not a table
            if all(row[0].endswith(":") for row in head[start:index]) or (
                wider and max(counts[start:index]) < 3 and not value_columns(head[start:index])
            ):
                return index
            continue
        # A first row of data may have "absent" for a number, but hardly a new word for each.
        names = {cells[at] for at in value_columns(below) if kind_of(cells[at]) == "word"}
        dated = re.search(r"\d{4}|:", " ".join(upper)) and not periods(upper, below)
        merged = any(own and own == other for own, other in zip(cells, upper, strict=True))
        distinct = len({*upper}) == len({*cells}) == len(cells) and not periods(upper, below)
        wider = wider and (bool(upper[0]) or not distinct)  # a blank corner makes it no narrower
        if wider or (cells[0] and (len(names) > 2 or dated or merged)):
            return index
    return start


def _is_units(cells: list[str], below: Rows) -> bool:
    """Words that stand only over values, or in brackets. A row with a name in it is data."""
    columns = value_columns(below)
    texts = {index: text for index, text in enumerate(cells) if kind_of(text) != "missing"}
    return (len(texts) > 1 or 0 not in texts) and all(
        kind_of(text) == "word"
        and (index in columns or (text[0] in "([" and text[-1] in ")]"))
        and all(row[index] != text for row in below)
        for index, text in texts.items()
    )
