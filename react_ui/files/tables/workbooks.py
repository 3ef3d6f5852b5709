"""Reads a spreadsheet's cells as its user sees them."""

import re
from collections.abc import Iterable, Iterator
from datetime import date, time, timedelta
from functools import lru_cache
from pathlib import Path
from typing import Any

from react_ui.errors import InputError
from react_ui.files.dates import write_clock
from react_ui.files.numbers import stored_number
from react_ui.files.tables.cell_details import Detail, Merge, column_index, read_details
from react_ui.files.tables.grid import Row, Sheet
from react_ui.files.text import quoted

_REFERENCE = re.compile(r"\b([A-Z]{1,3})(\d+)(?::[A-Z]{1,3}(\d+))?\b(?!\()")


def read_workbook(path: Path) -> Iterator[Sheet]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
        details = read_details(path)
        for about in workbook.sheets_metadata:
            if about.typ != SheetTypeEnum.WorkSheet:
                continue
            own, merges = details(about.name)
            try:
                cells = workbook.get_sheet_by_name(about.name, load_merged_cells=merges is None)
            except CalamineError as error:
                raise InputError(
                    f"{quoted(about.name)} is too large or damaged ({error}).", "unreadable"
                ) from None
            if cells.start:
                hidden = about.visible != SheetVisibleEnum.Visible
                sheet = Sheet(iter(()), about.name, place="row", hidden=hidden)
                merged = cells.merged_cell_ranges if merges is None else merges
                sheet.rows = _rows(sheet, cells, own, merged)
                yield sheet


def _rows(
    sheet: Sheet, cells: Any, details: Iterable[Detail], merges: list[Merge]
) -> Iterator[Row]:
    """Also tells the sheet of its formulas and merged cells."""
    first = cells.start[1]
    formats: dict[int, list[tuple[int, str]]] = {}
    for row, column, style, formula, saved in details:
        spot = row + 1, column - first
        if style or not saved:
            formats.setdefault(row, []).append((column - first, style))
        if not saved:
            sheet.unsaved.add(spot)
        if formula and (sources := _rows_summed_up(formula, row + 1, column)) is not None:
            sheet.summaries[spot] = max(sources, default=None)
    continued: dict[int, list[int]] = {}
    for (top, left), (bottom, right) in merges:
        if right > left:
            sheet.spanning.add(top + 1)
        for row in range(top + 1, min(bottom, cells.end[0]) + 1):
            continued.setdefault(row, []).append(left - first)
    above: list[str] = []
    written = lru_cache(maxsize=10_000, typed=True)(_cell)
    for row, values in enumerate(cells.iter_rows()):
        texts = [value if type(value) is str else written(value) for value in values]
        for at, style in formats.get(row, ()):
            if (row + 1, at) in sheet.unsaved and 0 <= at < len(values):
                texts[at] = ""
            elif 0 <= at < len(values):
                texts[at] = _styled(values[at], style)
        for at in continued.get(row, ()):
            if 0 <= at < len(values):
                texts[at] = above[at]
                sheet.repeated.add((row + 1, at))
        yield row + 1, (above := texts)


def _cell(value: object) -> str:
    if isinstance(value, float):
        if value.is_integer() and abs(value) < 1e15:
            return str(int(value))
        text = stored_number(value)  # a spreadsheet shows no more than 15 digits
        return text if len(text) < 16 else stored_number(float(f"{value:.15g}"))
    if isinstance(value, date):
        return str(value)
    if isinstance(value, timedelta):
        return write_clock(value.total_seconds())
    if isinstance(value, time):
        seconds = value.second + value.microsecond / 1e6
        return write_clock(3600 * value.hour + 60 * value.minute + seconds)
    return str(value).lower() if isinstance(value, bool) else str(value)


def _styled(value: object, style: str) -> str:
    if style == ":" and (found := re.fullmatch(r"(-?)PT(\d+)H(\d+)M([\d.]+)S", str(value))):
        return "{}{}:{}:{}".format(*found.groups())  # calamine leaves a day or more as it is stored
    if not isinstance(value, int | float) or style == ":":
        return _cell(value)
    if style == "%":
        return _cell(value * 100.0) + style
    if "0" not in style:
        return _cell(value) + style
    if value < 0 or value % 1:
        return _cell(value)
    digits = iter(str(int(value)).zfill(style.count("0")))
    return "".join(next(digits) if each == "0" else each for each in style) + "".join(digits)


def _rows_summed_up(formula: str, number: int, column: int) -> list[int] | None:
    """None unless it combines other rows of its column. A share of them, like tax, is data."""
    if re.search(r"[*!@]|#This Row", formula):
        return None
    if re.fullmatch(r"(?:SUBTOTAL|SUM|AVERAGE)\([\w,;]*\[.*\]\)", formula):
        return []  # of a named column
    found = _REFERENCE.findall(formula.replace("$", ""))
    spans = [(column_index(name), int(start), int(end or start)) for name, start, end in found]
    own = [(start, end) for at, start, end in spans if at == column]
    if any(start <= number <= end for _, start, end in spans):
        return None
    several = len(own) > 1 or any(start < end for start, end in own) or formula.startswith("SU")
    return [end if end < number else start for start, end in own] if own and several else None
