"""Finds a block's header, and the rows that hold no data: titles, units, headings and remarks."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate, pairwise

from react_ui.errors import InputError
from react_ui.files.content import Verdict
from react_ui.files.tables.grid import SECTION, Cells, Grid
from react_ui.files.tables.kinds import (
    SAMPLE_ROWS,
    YEAR,
    Rows,
    filled,
    is_value,
    kind_of,
    names_values,
    periods,
    value_columns,
)
from react_ui.files.text import quoted

_HEAD_ROWS = 80


def lay_out(grid: Grid) -> None:
    number = _take_header(grid)
    grid.judge(_repeated_headers(grid))
    _count_merged_amounts_once(grid)
    grid.judge(_remarks(grid))
    _take_sections(grid)
    grid.judge(_unclear_header(grid))
    grid.columns = [cells for cells in grid.columns if cells.heading or any(cells.distinct)]
    if number and grid.sheet.separator:
        _refuse_extra_values(grid, number)


def _take_header(grid: Grid) -> int | None:
    """Gives the number of the header's row."""
    first = grid.index(grid.top) or 0
    head = grid.rows(0, first + _HEAD_ROWS)
    start = first + _header_index(head[first:], [gap - first for gap in grid.gaps()[:1]])
    headings, below = head[start], head[start + 1 : start + SAMPLE_ROWS]
    columns = value_columns(below)
    header = [start]
    if columns and all(is_value(headings[at]) for at in columns) and not periods(headings, below):
        grid.notes.append("There is no header, so the columns are numbered.")
        headings, header = [""] * len(headings), []
    elif start and grid.numbers[start - 1] == grid.numbers[start] - 1:
        upper = head[start - 1]
        if filled(upper) > 1 and len({*headings} - {""}) < len(headings) + (
            upper[0] == headings[0]
        ):
            groups: Iterable[str] = accumulate(upper, lambda left, own: own or left)
            pairs = zip(groups, headings, strict=True)
            headings = [own if group == own else f"{group} {own}".strip() for group, own in pairs]
            grid.notes.append("The two rows of the header were joined.")
            header.insert(0, start - 1)
    for cells, heading in zip(grid.columns, headings, strict=True):
        cells.heading = heading
    verdicts = dict.fromkeys(range(min([start, *header])), Verdict("a title"))
    if header and below[2:] and _is_units(below[0], below[1:]):
        verdicts[start + 1] = Verdict("units")
    number = grid.numbers[start] if header else None
    grid.judge(verdicts, header)
    return number


def _header_index(head: Rows, gaps: list[int]) -> int:
    """The first row that is about as wide as the table, unless the next is more of a header."""
    counts = list(map(filled, head))
    usual = sorted(counts)[len(counts) * 3 // 4]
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
        if wider or (cells[0] and (len(names) > 2 or dated or merged)):
            return index
    return start


def _is_units(cells: list[str], below: Rows) -> bool:
    """Words that stand only over values, or in brackets. A row with a name in it is data."""
    columns = value_columns(below)
    texts = {index: text for index, text in enumerate(cells) if kind_of(text) != "missing"}
    return (len(texts) > 1 or (bool(texts) and 0 not in texts)) and all(
        kind_of(text) == "word"
        and (index in columns or (text[0] in "([" and text[-1] in ")]"))
        and all(row[index] != text for row in below)
        for index, text in texts.items()
    )


def _repeated_headers(grid: Grid) -> dict[int, Verdict]:
    headings = [cells.heading for cells in grid.columns]
    if len(headings) < 2 or not all(cells.heading in cells.distinct for cells in grid.columns):
        return {}
    first = enumerate(grid.columns[0].values)
    found = [index for index, text in first if text == headings[0] and grid.row(index) == headings]
    return dict.fromkeys(found, Verdict("a repeat of the header"))


def _count_merged_amounts_once(grid: Grid) -> None:
    """A merged year or team labels the numbers to its right. With none there, it is an amount."""
    merged = {position for number, position in grid.sheet.repeated if grid.index(number)}
    kinds = value_columns(grid.rows(0, _HEAD_ROWS)) if merged else {}
    for at in sorted((at for at in kinds if at and kinds[at] == "number"), reverse=True):
        cells = grid.columns[at]
        if cells.position not in merged:
            return
        if not all(YEAR.fullmatch(text) for text in cells.distinct if text):
            spots = ((number, cells.position) in grid.sheet.repeated for number in grid.numbers)
            once = [
                "" if covered else text for covered, text in zip(spots, cells.values, strict=True)
            ]
            grid.columns[at] = Cells(cells.position, cells.heading).extend(once)


def _remarks(grid: Grid) -> dict[int, Verdict]:
    """Closing rows with no value where the table has values, and something to set them apart."""
    sample = grid.rows(0, _HEAD_ROWS)
    columns, gaps = value_columns(sample), set(grid.gaps())
    usual = max(map(filled, sample), default=0)
    formulas = {number for number, _ in (*grid.sheet.summaries, *grid.sheet.unsaved)}
    start = len(grid)
    while start > max(1, len(grid) - SAMPLE_ROWS) and grid.numbers[start - 1] not in formulas:
        row = grid.row(start - 1)
        fits = any(kind_of(row[index]) == kind for index, kind in columns.items())
        if fits or filled(row) > min(usual - (not columns), 2 if columns else 1):
            break
        start -= 1
    verdicts: dict[int, Verdict] = {}
    for index in range(start, len(grid)):
        row = grid.row(index)
        at = next(at for at, text in enumerate(row) if text)
        longest = max(len(each[at].split()) for each in grid.rows(start - SAMPLE_ROWS, start))
        alone = filled(row) == 1
        signs = (
            index in gaps or bool(verdicts),
            at in columns or any(kind_of(row[other]) == "date" for other in columns),
            alone and grid.numbers[index] in grid.sheet.spanning,
            alone and grid.sheet.widths.get(grid.numbers[index]) == 1 and " " in row[at],
            alone and bool(re.match(r"[*†#©`]|.*[:：]", row[at])),
            alone and len(row[at].split()) > longest + 3,
        )
        if any(signs):
            verdicts[index] = Verdict(
                "a remark", doubtful=sum(signs) + (alone and at in columns) == 1
            )
    return verdicts


def _take_sections(grid: Grid) -> None:
    """Rows such as "Year 7", which hold only a name for the rows below, become a column."""
    sample = grid.rows(0, _HEAD_ROWS)
    columns, usual = value_columns(sample), max(map(filled, sample), default=0)
    if usual < 2 or sum("" in cells.distinct for cells in grid.columns) < len(grid.columns) - 1:
        return
    rows = enumerate(zip(*(cells.values for cells in grid.columns), strict=True))
    alone = {index: max(row) for index, row in rows if row.count("") == len(row) - 1}
    labels = {
        index: text
        for index, text in alone.items()
        if grid.columns[0].values[index] and index + 1 < len(grid) and index + 1 not in alone
        if columns.get(0) != kind_of(text) and (grid.numbers[index], 1) not in grid.sheet.unsaved
    }
    if not labels:
        return
    gaps, names = set(grid.gaps()), [row[0] for row in sample if filled(row) > 1]
    whole = 0 in labels and len(labels) > 1 and len(labels) == len(alone)
    words = [set(text.lower().split()) for text in labels.values()]
    shared = set.intersection(*words).difference(" ".join(names).lower().split())
    alike = whole and bool(shared or (usual > 3 and min(map(filled, sample[1:3])) > 3))
    verdicts = {}
    for index, text in labels.items():
        styled = text.endswith(":") or (text.isupper() and not any(map(str.isupper, names)))
        marked = 0 in columns or not any(names) or grid.numbers[index] in grid.sheet.spanning
        apart = index in gaps or (whole and gaps.issuperset(labels.keys() - {0}))
        if alike or styled or marked or apart or whole:
            found = alike or styled or marked or apart
            sure = (whole and found) or marked
            verdicts[index] = Verdict("a heading for the rows below", found, doubtful=not sure)
    starts = [
        index
        for index, verdict in verdicts.items()
        if grid.decisions.get(grid.numbers[index], verdict.left_out)
    ]
    if starts:
        section = Cells(SECTION, "section").extend([""] * starts[0])
        for start, stop in pairwise([*starts, len(grid)]):
            section.extend([labels[start]] * (stop - start))
        grid.columns.append(section)
        grid.notes.append("The headings between the rows became the column section.")
    grid.judge(verdicts)


def _unclear_header(grid: Grid) -> dict[int, Verdict]:
    """With words alone, nothing shows whether a gap starts a second table."""
    gaps = [gap for gap in grid.gaps() if grid.numbers[gap] - 1 not in grid.verdicts]
    if len(gaps) != 1 or gaps[0] == len(grid) - 1 or value_columns(grid.rows(0, _HEAD_ROWS)):
        return {}
    return {gaps[0]: Verdict("the header of a second table", left_out=False, doubtful=True)}


def _refuse_extra_values(grid: Grid, header: int) -> None:
    """An unquoted separator within a value would shift the rest of its row."""
    widths = list(grid.sheet.widths.items())
    width = widths[bisect_right(widths, header, key=lambda each: each[0]) - 1][1]
    for cells in grid.columns:
        if cells.position >= width and not cells.heading:
            raise InputError(
                f"{grid.where(cells, next(filter(None, cells.values))).rpartition(', column')[0]}"
                f" has no column, as the header has only {width}. Put quotation marks around any"
                f" value that holds {quoted(grid.sheet.separator)}, or add the missing heading."
            )
