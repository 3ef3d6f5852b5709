"""What a query needs to know about a column that stays text."""

import re
import unicodedata
from collections import Counter
from dataclasses import replace
from itertools import islice

from react_ui.files.content import ClockForm, Column
from react_ui.files.dates import MONTHS, read_clock
from react_ui.files.numbers import LEADING_NUMBER, is_missing, unit_after_number
from react_ui.files.tables.grid import Cells, Grid
from react_ui.files.text import counted, quoted

_SAMPLE = 300
_LEADING_NUMBER = re.compile(LEADING_NUMBER, re.ASCII)
# In text, NA may be Namibia and "none" an answer, so only these stand for no value.
_SURELY_MISSING = ("N/A", "n/a", "#N/A", "NULL", "null", "NaN", "\\N")
_SCALED = re.compile(r"\W?[\d.,]+ ?(?:[kKM]|thousand|[mb]illion)\b")


def read_text_column(grid: Grid, cells: Cells, column: Column, values: list[str]) -> Column:
    """`values` are the distinct ones that are not missing."""
    sample = list(islice((text for text in cells.values if not is_missing(text)), _SAMPLE))
    if sum(map(_names_a_month, sample)) > len(sample) / 2:
        column = replace(column, named_dates=True)
    elif sum(map(bool, map(read_clock, sample))) > len(sample) / 2:
        clocks = {text: clock for text in values if (clock := read_clock(text))}
        cells.replace(clocks)
        left_out = _left_out(grid, cells, column, [text for text in values if text not in clocks])
        column = replace(column, clock=_clock_form(list(clocks.values())), left_out=left_out)
    elif sum(map(bool, map(_LEADING_NUMBER.match, sample))) >= len(sample) / 2:
        column = _as_numeric(grid, cells, column, values)
    twins = {
        text: plain
        for text in values
        if (text[-1] == "." or not text.isascii())
        and (plain := _plainly(text)) != text
        and plain in cells.distinct
    }
    if twins:
        odd, usual = next(iter(twins.items()))
        grid.notes.append(
            f"In the column {column.name}, {quoted(odd)} was read as {quoted(usual)}."
        )
    cells.replace(twins | {text: "" for text in _SURELY_MISSING if text in cells.distinct})
    return _with_case_clashes(grid, cells, column)


def _clock_form(clocks: list[str]) -> ClockForm:
    parts = {clock.count(":") for clock in clocks}
    if parts == {1}:
        return "short"
    return "long" if parts == {2} and any(int(c.partition(":")[0]) for c in clocks) else "mixed"


def _with_case_clashes(grid: Grid, cells: Cells, column: Column) -> Column:
    spellings = Counter(map(str.lower, cells.distinct))
    if len(spellings) == len(cells.distinct):
        return column
    clashes = frozenset(text for text in cells.distinct if spellings[text.lower()] > 1)
    column = replace(column, case_clashes=clashes)
    grid.notes.append(column.case_note)
    return column


def _plainly(text: str) -> str:
    """Without a closing full stop or full-width letters."""
    wide = re.search(r"[\uff01-\uff5e]", text)
    return (unicodedata.normalize("NFKC", text) if wide else text).removesuffix(".") or text


def _names_a_month(text: str) -> bool:
    words = re.findall(r"[^\W\d]{3,}", text.lower())
    return bool(words) and words[0] in MONTHS and len(words) < 3


def _as_numeric(grid: Grid, cells: Cells, column: Column, values: list[str]) -> Column:
    if re.search(r"\d{16}", " ".join(values)):  # ids, which a float would not tell apart
        return column
    units = {unit: text for text in values if (unit := unit_after_number(text))}
    unlike = next(filter(_SCALED.match, values), None) or next(islice(units.values(), 1, 2), None)
    if unlike:
        return replace(column, doubt=mixed_units(grid, cells, unlike))
    others = [text for text in values if not _LEADING_NUMBER.match(text)]
    return replace(column, numeric=True, left_out=_left_out(grid, cells, column, others))


def _left_out(grid: Grid, cells: Cells, column: Column, others: list[str]) -> str:
    if not others:
        return ""
    grid.notes.append(
        f"The column {column.name} is text, because of {grid.where(cells, others[0])}."
    )
    rows = sum(map(set(others).__contains__, cells.values))
    return f"{counted(rows, 'value')} such as {quoted(others[0])}"


def mixed_units(grid: Grid, cells: Cells, example: str) -> str:
    return (
        f"{grid.where(cells, example)}, is not in the same unit as the other values, so they"
        " cannot be added or compared. Write the column as plain numbers in one unit."
    )
