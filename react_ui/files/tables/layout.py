"""Turns a block into a header and rows of data, with a verdict on each other row."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate, pairwise

from react_ui.errors import InputError
from react_ui.files.content import Verdict
from react_ui.files.tables.grid import SECTION, Cells, Grid
from react_ui.files.tables.header import take_header
from react_ui.files.tables.kinds import (
    HEAD_ROWS,
    SAMPLE_ROWS,
    YEAR,
    filled,
    kind_of,
    value_columns,
)
from react_ui.files.tables.totals import judge_totals
from react_ui.files.text import quoted


def lay_out(grid: Grid) -> None:
    number = take_header(grid)
    grid.judge(_repeated_headers(grid))
    _count_merged_amounts_once(grid)
    grid.judge(_remarks(grid))
    _take_sections(grid)
    grid.columns = [cells for cells in grid.columns if cells.heading or any(cells.distinct)]
    if number and grid.sheet.separator:
        _refuse_extra_values(grid, number)
    judge_totals(grid)
    grid.judge(_unclear_ending(grid))
    _fill_labels_down(grid)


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
    kinds = value_columns(grid.rows(0, HEAD_ROWS)) if merged else {}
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
    sample = grid.rows(0, HEAD_ROWS)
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
            index in gaps or bool(verdicts),  # apart from the data
            at in columns or any(kind_of(row[other]) == "date" for other in columns),  # misplaced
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
    sample = grid.rows(0, HEAD_ROWS)
    columns, usual = value_columns(sample), max(map(filled, sample), default=0)
    if usual < 2 or sum("" in cells.distinct for cells in grid.columns) < len(grid.columns) - 1:
        return
    rows = enumerate(zip(*(cells.values for cells in grid.columns), strict=True))
    alone = {index: max(row) for index, row in rows if row.count("") == len(row) - 1}
    unsaved = {number for number, _ in grid.sheet.unsaved}
    labels = {
        index: text
        for index, text in alone.items()
        if grid.columns[0].values[index] and index + 1 < len(grid) and index + 1 not in alone
        if columns.get(0) != kind_of(text) and grid.numbers[index] not in unsaved
    }
    if not labels:
        return
    # A pupil with no marks looks the same, so it takes a pattern or a style to tell a heading.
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
        if not any(names):  # they have the first column to themselves
            section.heading, grid.columns[0].heading = grid.columns[0].heading or "section", ""
        for start, stop in pairwise([*starts, len(grid)]):
            section.extend([labels[start]] * (stop - start))
        grid.columns.append(section)
        grid.notes.append(
            f"The headings between the rows became the column {quoted(section.heading)}."
        )
    grid.judge(verdicts)


def _unclear_ending(grid: Grid) -> dict[int, Verdict]:
    """Below a table's only gap, a few rows or rows of words alone may be something else."""
    gaps = [gap for gap in grid.gaps() if grid.numbers[gap] - 1 not in grid.verdicts]
    if len(gaps) != 1 or (
        gaps[0] <= 2 * (len(grid) - gaps[0]) and value_columns(grid.rows(0, HEAD_ROWS))
    ):
        return {}
    return {gaps[0]: Verdict("the start of another table", left_out=False, doubtful=True)}


def _fill_labels_down(grid: Grid) -> None:
    """A pivot table names each group only in its first row, and has more labels to the right."""
    first, *others = grid.columns or [Cells(0)]
    if not ("" in first.distinct and first.values[0] and others and "" not in others[0].distinct):
        return
    named = len(grid) - first.values.count("")
    if 1 < named == len(first.distinct) - 1 <= 0.6 * len(grid):
        labels: Iterable[str] = accumulate(first.values, lambda above, own: own or above)
        grid.columns[0] = Cells(first.position, first.heading).extend(list(labels))
        grid.doubts.append(f"A blank under {quoted(first.heading)} was read as the value above it.")


def _refuse_extra_values(grid: Grid, header: int) -> None:
    """An unquoted separator within a value would shift the rest of its row."""
    widths = list(grid.sheet.widths.items())
    width = widths[bisect_right(widths, header, key=lambda each: each[0]) - 1][1]
    for cells in grid.columns:
        if cells.position >= width and not cells.heading:
            index, text = next(each for each in enumerate(cells.values) if each[1])
            raise InputError(
                f"{quoted(text)} in line {grid.numbers[index]}"
                f" has no column, as the header has only {width}. Put quotation marks around any"
                f" value that holds {quoted(grid.sheet.separator)}, or add the missing heading.",
                "ambiguous",
            )
