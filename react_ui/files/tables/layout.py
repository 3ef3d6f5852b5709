"""Finds the table in a sheet: its header under any title, and its rows above any footer."""

import re
from collections.abc import Iterator
from itertools import accumulate, chain, islice, pairwise

from react_ui.errors import InputError
from react_ui.files.limits import MAX_COLUMNS
from react_ui.files.tables.dates import read_date
from react_ui.files.tables.grid import Cells, Grid
from react_ui.files.tables.numbers import is_missing, read_number
from react_ui.files.tables.sheets import Row, Sheet
from react_ui.files.text import quoted, tidy

_HEAD_ROWS = 80
_FOOT_ROWS = 20
_BATCH_ROWS = 5_000
_YEAR = re.compile(r"(?:19|20)\d\d")
_REMARK = re.compile(
    r"[*†©]|# |```|(?:sources?|notes?|quelle|注|来源|数据来源|备注) ?[:：]"
    r"|(?:generated|exported|printed|created|prepared|(?:last )?updated)(?::| on| by| at| \d|$)"
    r"|(?:rows|records|row count|total (?:rows|records))(?::|$)|total:? .*\d"
    r"|end of |page \d|copyright|confidential|\(?\d+ (?:rows?|records?)\b",
    re.IGNORECASE,
)


def find_table(sheet: Sheet) -> Grid | None:
    """None if the sheet is blank."""
    rows: Iterator[Row] = (row for row in sheet.rows if "".join(row[1]).strip())
    head = [(number, [*map(tidy, cells)]) for number, cells in islice(rows, _HEAD_ROWS)]
    if not head:
        return None
    if max(len(cells) for _, cells in head) > MAX_COLUMNS:
        raise InputError(f"it has more than the limit of {MAX_COLUMNS} columns.")
    grid = Grid([], sheet.place, sheet.separator)
    headings = sheet.header
    if headings is None:
        headings, head = _split_header(head, grid)
    grid.columns = [Cells(tidy(heading)) for heading in headings]
    overlong = _fill(grid, chain(head, rows))
    if sheet.header is None:
        grid.drop(_repeated_headers(grid), "a repeat of the header")
        grid.drop(_footer(grid), "the footer")
    for number, cells in overlong:
        if number in grid.numbers:
            raise InputError(
                f"{grid.place} {number} has {len(cells)} values but the header has"
                f" {len(headings)}, so {quoted(cells[-1] or cells[len(headings)])} has no column."
                f" Put quotation marks around any value that holds {sheet.separator or ','!r},"
                " or add the missing heading."
            )
    grid.columns = [cells for cells in grid.columns if cells.heading or any(cells.distinct)]
    return grid


def _split_header(head: list[Row], grid: Grid) -> tuple[list[str], list[Row]]:
    start = _header_index(head)
    (_, headings), body = head[start], head[start + 1 :]
    above = head[:start]
    if _is_data(headings, body):
        grid.notes.append("There is no header, so the columns are numbered.")
        headings, body = [""] * len(headings), head[start:]
    elif above and above[-1][0] == head[start][0] - 1 and _needs_groups(headings, above[-1][1]):
        upper = above.pop()[1]
        groups: Iterator[str] = accumulate(upper, lambda left, own: own or left)
        pairs = zip(chain(groups, [""] * len(headings)), headings, strict=False)
        headings = [own if group == own else f"{group} {own}" for group, own in pairs]
        grid.notes.append("The two rows of the header were joined.")
    if above:
        title = quoted(" ".join(above[0][1]))
        grid.notes.append(f"Left out what is above {grid.place} {head[start][0]}: {title}.")
    if body and _is_units(body[0][1], body[1:]):
        grid.notes.append(f"Left out the units in {grid.place} {body[0][0]}.")
        body = body[1:]
    return headings, body


def _header_index(head: list[Row]) -> int:
    filled = [sum(map(bool, cells)) for _, cells in head]
    usual = sorted(filled)[len(filled) * 3 // 4]
    start = next(index for index, count in enumerate(filled) if count > usual / 2)
    if not head[0][1][0] and filled[0] == len(head[0][1]) - 1 == usual - 1:
        start = 0  # only the corner is blank, above the names of the rows
    for index in range(start + 1, min(len(head) - 1, start + 15)):
        cells, most_above = head[index][1], max(filled[start:index])
        labels = _labels_values(cells, head[index + 1 :])
        after_gap = head[index][0] > head[index - 1][0] + 1
        # A first row of data may have "pending" for a number, but hardly a new word for each.
        over_values = {cells[at] for at in _value_columns(head[index + 1 :]) if at < len(cells)}
        second_header = (
            len(over_values) > 1 and all(map(_is_name, over_values)) and filled[index] == most_above
        )
        under_groups = (
            index == start + 1 and labels and (filled[index] > most_above or second_header)
        )
        upper, own = " ".join(head[index - 1][1]), " ".join(cells)
        dated = re.search(r"\d{4}|:", upper) and not re.search(r"\d", own)
        # "Exported on, 5 May" and the like, which in a narrow table are as wide as the header.
        details = most_above <= 2 and (
            (labels and (filled[index] > most_above or after_gap or dated))
            or (after_gap and filled[index] == usual > most_above)
        )
        if under_groups or details:
            return index
    if usual == 1 and len(head) > 2 and head[1][0] > head[0][0] + 1 == head[2][0] - 2:
        return 0 if _is_value(head[1][1][0]) else 1
    return start


def _is_value(text: str) -> bool:
    return bool(read_number(text) or read_date(text))


def _is_name(text: str) -> bool:
    return not (is_missing(text) or re.search(r"\d", text))


def _value_columns(rows: list[Row]) -> dict[int, list[str]]:
    """The columns that mostly hold numbers or dates, each with what it holds."""
    columns: dict[int, list[str]] = {}
    for _, cells in rows[:20]:
        for index, text in enumerate(cells):
            if not is_missing(text):
                columns.setdefault(index, []).append(text)
    return {
        index: texts
        for index, texts in columns.items()
        if sum(map(_is_value, texts)) > 0.7 * len(texts)
    }


def _labels_values(cells: list[str], below: list[Row]) -> bool:
    """Whether this row has words wherever the rows below have numbers or dates."""
    over = [cells[index] if index < len(cells) else "" for index in _value_columns(below)]
    words = [text for text in over if not is_missing(text)]
    return len(words) > len(over) / 2 and not any(map(_is_value, cells))


def _is_data(cells: list[str], below: list[Row]) -> bool:
    columns = _value_columns(below)
    pairs = [(cells[index], columns[index]) for index in sorted(columns) if index < len(cells)]
    if not pairs or not all(_is_value(text) for text, _ in pairs):
        return False

    def period(text: str) -> bool:
        return bool(_YEAR.fullmatch(text) or read_date(text))

    counting = len(pairs) > 2 and all(
        left.isdecimal() and right == str(int(left) + 1)
        for (left, _), (right, _) in pairwise(pairs)
    )
    return not counting and not any(
        period(text) and not all(map(period, under[:3])) for text, under in pairs
    )


def _needs_groups(headings: list[str], above: list[str]) -> bool:
    unclear = len(set(headings)) < len(headings) or "" in headings
    return unclear and sum(map(bool, above)) > 1


def _is_units(cells: list[str], below: list[Row]) -> bool:
    columns = _value_columns(below)
    units = [(index, text) for index, text in enumerate(cells) if not is_missing(text)]
    return (
        bool(units)
        and all(
            not _is_value(text)
            and (
                (text[0] in "([" and text[-1] in ")]")
                or (index in columns and len(text) <= 12 and len(below) > 1)
            )
            and not any(text in row for _, row in below)
            for index, text in units
        )
        and all(all(map(_is_value, columns.get(index, ()))) for index, _ in units)
    )


def _fill(grid: Grid, rows: Iterator[Row]) -> list[Row]:
    """Gives the first few rows that have more values than there are columns."""
    width = len(grid.columns)
    overlong: list[Row] = []
    while batch := list(islice(rows, _BATCH_ROWS)):
        for number, cells in batch:
            if len(cells) != width:
                if "".join(cells[width:]).strip() and len(overlong) <= _FOOT_ROWS:
                    overlong.append((number, cells[:]))
                cells[:] = cells[:width] + [""] * (width - len(cells))
        numbers, records = zip(*batch, strict=True)
        grid.numbers.extend(numbers)
        for column, values in zip(grid.columns, zip(*records, strict=True), strict=True):
            column.extend(values)
    for column in grid.columns:
        column.tidy()
    return overlong


def _repeated_headers(grid: Grid) -> list[int]:
    headings = [cells.heading for cells in grid.columns]
    if not all(cells.heading in cells.distinct for cells in grid.columns) or len(headings) < 2:
        return []
    first = enumerate(grid.columns[0].values)
    return [index for index, text in first if text == headings[0] and grid.row(index) == headings]


def _footer(grid: Grid) -> list[int]:
    """The closing rows that are remarks. A last row that is merely short is data."""
    count = len(grid.numbers)
    usual = sum(any(cells.values[:_HEAD_ROWS]) for cells in grid.columns)
    start = count
    for index in range(count - 1, max(count - _FOOT_ROWS, 0), -1):
        filled = [(cells, cells.values[index]) for cells in grid.columns if cells.values[index]]
        if not filled:
            continue
        cells, text = filled[0]
        above = [each for each in cells.values[max(0, index - 30) : index] if each]
        alone = len(filled) == 1 < usual
        remark = _REMARK.match(text) and not any(map(_REMARK.match, above[:1]))
        if not (alone or len(filled) <= usual / 2 or (remark and len(filled) <= 2)):
            break
        if _is_value(text):
            break
        after_gap = grid.numbers[index] > grid.numbers[index - 1] + 1 + _gap_above(grid, index)
        among_values = sum(map(_is_value, above)) > 0.7 * len(above) > 0
        longest = max((len(each.split()) for each in above[:20]), default=0)
        sentence = len(text.split()) > max(longest + 1, 2)
        if remark or (alone and (after_gap or among_values or sentence)):
            start = index
    return list(range(start, count))


def _gap_above(grid: Grid, index: int) -> int:
    """How many lines are skipped between rows anyway, as in a double-spaced file."""
    numbers = grid.numbers[max(0, index - 5) : index]
    return min((lower - upper - 1 for upper, lower in pairwise(numbers)), default=0)
