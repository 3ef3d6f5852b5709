"""Cuts a sheet at its blank rows and columns, wherever what follows is a table of its own."""

from bisect import bisect_right
from itertools import compress, groupby, pairwise

from react_ui.files.tables.grid import Cells, Grid, used_rows
from react_ui.files.tables.kinds import (
    SAMPLE_ROWS,
    Rows,
    filled,
    is_value,
    kind_of,
    names_values,
    periods,
    value_columns,
)

_TITLE_ROWS = 6
_DETAIL_ROWS = 15


def split(grid: Grid) -> list[Grid]:
    """In the order of reading. A title stays with the table below it."""
    for cut in (_side_by_side, _stacked):
        if parts := cut(grid):
            return [block for part in parts for block in split(part)]
    grid.columns = [cells for cells in grid.columns if any(cells.distinct)]
    return [grid]


def is_details(grid: Grid, start: int, stop: int) -> bool:
    """Whether these rows are a title, or pairs such as "Exported on, 5 May", and not a table."""
    rows = grid.rows(start, min(stop, start + _DETAIL_ROWS + 1))
    pairs = [[text for text in row if text] for row in rows if filled(row) > 1]
    if len(rows) > _DETAIL_ROWS or (pairs[1:] and max(map(len, pairs)) > 2):
        return False
    if len(pairs) < 2 or all(pair[0].endswith(":") for pair in pairs):
        return True
    numbers = sum(kind_of(text) == "number" for pair in pairs[1:] for text in pair)
    dates = sum(kind_of(text) == "date" for pair in pairs[1:] for text in pair)
    if max(numbers, dates) > 1 or len(pairs) > _TITLE_ROWS:
        return False
    above_wider = any(filled(row) > 2 for row in grid.rows(stop, stop + _TITLE_ROWS))
    mixed = len(pairs) > 2 if numbers else len(pairs) == 2
    return above_wider or mixed or bool(dates) or any(map(is_value, pairs[0]))


def _side_by_side(grid: Grid) -> list[Grid]:
    runs = groupby(grid.columns, lambda cells: any(cells.distinct))
    strips = [list(columns) for used, columns in runs if used]
    tables = strips[:1]
    for strip in strips[1:]:
        if _continues(tables[-1], strip):
            tables[-1] = tables[-1] + strip
        else:
            tables.append(strip)
    return [grid.part(each, used_rows(each)) for each in tables] if tables[1:] else []


def _continues(left: list[Cells], right: list[Cells]) -> bool:
    """Whether a blank column only spaces out one table: the rows agree, and one side names them."""
    lefts, rights = ([i for i, used in enumerate(used_rows(s)) if used] for s in (left, right))
    sample = [[cells.values[index] for cells in right] for index in rights[1:SAMPLE_ROWS]]
    values = value_columns(sample)
    beyond = [index for index in set(rights).difference(lefts) if index > lefts[0]]
    if len(beyond) > (len(values) == len(right)) or len(lefts) < len(rights) / 2:
        return False  # one more row of numbers is their total
    if len(left) == 1 or len(right) == 1:
        return True
    has_holes = rights[-1] - rights[0] >= len(rights)
    labelled = bool(values) and 0 not in values
    return not labelled and (has_holes or len(rights) > 0.6 * len(lefts))


def _stacked(grid: Grid) -> list[Grid]:
    gaps = [gap for gap in grid.gaps() if grid.numbers[gap] > grid.top]
    ends = [*gaps, len(grid)]
    starts, tops = [0], [grid.top]
    header = _below_title(grid, grid.index(grid.top) or 0)
    for gap in gaps:
        index = _below_title(grid, gap)
        if not header < index < len(grid) - 1:
            continue
        end = ends[bisect_right(gaps, index + 1)]
        below = grid.rows(index + 1, min(end, index + SAMPLE_ROWS))
        if index == gap and grid.row(index) == grid.row(header):
            continue  # a new page of the same table
        if _is_header(grid.row(index), grid.rows(header, min(gap, header + SAMPLE_ROWS)), below):
            if starts[1:] or not is_details(grid, 0, gap):
                starts.append(gap)
                tops.append(0)
            header, tops[-1] = index, grid.numbers[index]
    grid.top = tops[0]
    if not starts[1:]:
        return []
    parts = [grid.part(grid.columns, slice(*span)) for span in pairwise([*starts, len(grid)])]
    for part, top in zip(parts, tops, strict=True):
        part.top = top
    return parts


def _below_title(grid: Grid, start: int) -> int:
    rows = range(start, min(start + _TITLE_ROWS, len(grid)))
    return next((index for index in rows if filled(grid.row(index)) > 1), start)


def _is_header(cells: list[str], above: Rows, below: Rows) -> bool:
    """`above` starts with the header that it would replace."""
    if filled(cells) < 2 or any(is_value(text) for text in cells):
        return periods(cells, below) == len(value_columns(below)) > 1
    if cells == above[0] or names_values(cells, below):
        return not any(cells[at] == row[at] for at in value_columns(below) for row in above[1:])
    if value_columns(above[1:]):
        return names_values(cells, above[1:]) and not value_columns(below)
    # Among words alone, only the columns that are used can tell.
    used = [any(texts) for texts in zip(cells, *below, strict=True)]
    always = [all(texts) for texts in zip(*above, strict=True)]
    differs = not all(compress(used, always)) or not all(compress(above[0], used))
    return differs and all(compress(cells, used))
