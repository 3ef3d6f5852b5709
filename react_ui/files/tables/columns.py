"""Gives each column its type, and rewrites its cells in that type's plain form."""

import re
from dataclasses import replace
from datetime import datetime, time, timedelta
from itertools import filterfalse

from react_ui.errors import InputError
from react_ui.files.content import Column, ColumnType
from react_ui.files.dates import Moment, from_integer, read_date
from react_ui.files.names import plain_name
from react_ui.files.numbers import (
    MISSING,
    PLAIN_NUMBER,
    Mark,
    NumberCell,
    is_currency,
    read_number,
)
from react_ui.files.tables.grid import Cells, Grid, Spot
from react_ui.files.tables.kinds import YEAR
from react_ui.files.tables.text_columns import mixed_units, read_text_column
from react_ui.files.text import counted, quoted

_SAMPLE = 300
_INTEGER = re.compile(r"-?(?:0|[1-9][0-9]{0,17})")
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d:\d\d)?", re.ASCII)
_IDENTIFIER = re.compile(r"(?:^|_)(?:id|code|zip|postcode|phone|tel|mobile|sku|isbn|version)$")


def type_columns(grid: Grid, names: list[str]) -> list[Column]:
    readers = [_Reader(grid, cells, name) for cells, name in zip(grid.columns, names, strict=True)]
    # One column's "12,5" or "31/01/2024" settles what another's "1,250" or "01/02/2024" means.
    marks = {mark for reader in readers for mark in reader.marks}
    orders = {order for reader in readers for order in reader.orders}
    return [_with_cautions(grid, each.cells, each.finish(marks, orders)) for each in readers]


def _with_cautions(grid: Grid, cells: Cells, column: Column) -> Column:
    """Of the cells that a spreadsheet shows otherwise than it stores them."""

    def rows_of(spots: set[Spot]) -> list[int]:
        own = (number for number, position in spots if position == cells.position)
        return sorted(number for number in own if grid.index(number) is not None)

    cautions = []
    if unsaved := rows_of(grid.sheet.unsaved):
        cautions.append(
            f"The column {column.name} lacks {counted(len(unsaved), 'value')}, first in row"
            f" {unsaved[0]}, where a formula was saved without its result. Open the file in a"
            " spreadsheet program and save it again."
        )
    amounts = column.type in ("integer", "number") and cells is not grid.columns[0]
    if amounts and (covered := rows_of(grid.sheet.repeated)):
        value = cells.values[grid.index(covered[0]) or 0]
        effect = "each of its rows, so a sum repeats it" if value else "its first row only"
        cautions += [
            f"The column {column.name} has merged cells, first in row {covered[0] - 1}."
            f" Such a value stands in {effect}."
        ] * (not YEAR.fullmatch(value))
    grid.notes += cautions
    return replace(column, cautions=tuple(cautions))


class _Reader:
    def __init__(self, grid: Grid, cells: Cells, name: str) -> None:
        self.grid, self.cells = grid, cells
        self.column = Column(name, cells.heading, "text")
        self.missing = sorted(filter(cells.distinct.__contains__, MISSING))
        self.values = list(filterfalse(MISSING.__contains__, cells.distinct))
        self.numbers: dict[str, NumberCell] = {}
        self.moments: dict[str, Moment] = {}
        self.marks: set[Mark] = set()
        self.orders: set[bool] = set()  # True is day first
        self.plain = self._plain_type()
        if self.plain is None:
            self._read_numbers()
        if self.plain is None and not self.numbers:
            self._read_dates()

    def finish(self, marks: set[Mark], orders: set[bool]) -> Column:
        if self.plain == "integer" and re.search(
            r"(?:^|_)dat(?:e|um)(?:_|$)|日期", self.column.name
        ):
            days = {text: day for text in self.values if (day := from_integer(int(text)))}
            if len(days) == len(self.values):
                self._note("holds whole numbers, which were read as dates")
                return self._as("date", days)
        if self.plain:
            return self._as(self.plain, {})
        if self.numbers:
            return self._as_numbers(marks)
        if self.moments:
            return self._as_dates(self.orders or orders)
        if self.values and all(text.lower() in ("true", "false") for text in self.values):
            return self._as("boolean", {text: text.lower() for text in self.values})
        return self._as_text()

    def _plain_type(self) -> ColumnType | None:
        if not self.values:
            return None
        if all(map(_INTEGER.fullmatch, self.values)):
            return "integer"
        if all(map(PLAIN_NUMBER.fullmatch, self.values)) and not self._is_identifier():
            if all(float(text).is_integer() for text in self.values):
                return None
            self.marks.add(".")
            return "number"
        if all(map(_ISO.fullmatch, self.values)):
            try:
                timed = any(list(map(_has_time, map(datetime.fromisoformat, self.values))))
            except ValueError:
                return None
            if timed or max(map(len, self.values)) == 10:
                return "timestamp" if timed else "date"
        return None

    def _is_identifier(self) -> bool:
        return bool(_IDENTIFIER.search(plain_name(self.cells.heading, "")))

    def _read_numbers(self) -> None:
        sample = self.values[:_SAMPLE]
        if sum(map(bool, map(read_number, sample))) < len(sample) / 2:
            return
        numbers = {}
        identifier = self._is_identifier()
        for text in self.values:
            if identifier and not re.fullmatch(r"[1-9]\d*(?:[.,]0)?|\d{1,3}(?:,\d{3})+", text):
                return
            number = self.cells.number(text)
            if _is_code(text, number):
                return
            if number:
                numbers[text] = number
        units = {number.unit for number in numbers.values()}
        named = sorted(units - {""})
        # Spreadsheets drop the sign from some amounts, but 0.5 among percentages is unclear.
        if len(named) > 1 or (named == ["%"] and any(map(_is_bare_nonzero, numbers.values()))):
            usual = next(number.unit for number in numbers.values() if number.unit)
            example = next(text for text, number in numbers.items() if number.unit != usual)
            doubt = mixed_units(self.grid, self.cells, example)
            self.column = replace(self.column, doubt=doubt)
            return
        self.numbers = numbers
        self.marks = {mark for number in numbers.values() if (mark := number.mark)}
        self.column = replace(self.column, unit="".join(named))

    def _as_numbers(self, marks: set[Mark]) -> Column:
        unclear = [
            text
            for text, number in self.numbers.items()
            if number.mark is None and number.with_point != number.with_comma
        ]
        comma = bool(unclear) and self._decimal_mark(unclear, self.marks or marks) == ","
        if comma or "," in self.marks:
            self._note("was read with a decimal comma")
        plain = {text: number.plain(comma) for text, number in self.numbers.items()}
        if len(plain) < len(self.values):
            changes = {old: new for old, new in plain.items() if comma or not _is_simple(old)}
            self.cells.replace(changes)
            self.values = [changes.get(text, text) for text in self.values]
            return self._as_text()
        if all(value.is_integer() and abs(value) < 1e15 for value in map(float, plain.values())):
            return self._as("integer", {old: str(int(float(new))) for old, new in plain.items()})
        return self._as("number", plain)

    def _decimal_mark(self, unclear: list[str], proven: set[Mark]) -> Mark:
        """For values such as 1.234 and 1,234, which make sense with either mark."""
        # One "1,23" among many like "1,234" is as likely a slip as a sign of decimal commas.
        proofs = sum(number.mark == "," for number in self.numbers.values())
        slip = self.grid.sheet.separator != ";" and 0 < proofs < len(unclear)
        if len(proven) == 1 and not slip:
            return next(iter(proven))
        signs = {"." if "." in text else "," for text in unclear}
        if len(signs) == 1 and not self.marks:
            # Whoever writes 15 with no decimals would write 1.2, not 1.200.
            padded = any(re.search(r"[.,]\d\d0", text) for text in unclear)
            grouped = padded and any(re.fullmatch(r"\D*[1-9]\d*\D*", text) for text in self.values)
            if self.grid.sheet.separator == ";":
                if grouped:
                    return "," if signs == {"."} else "."
            elif signs == {","} or not (grouped or self.column.unit == "€"):
                return "."
        number = self.numbers[unclear[0]]
        whole, fraction = sorted((number.with_point or "", number.with_comma or ""), key=len)
        raise InputError(
            f"{self.grid.where(self.cells, unclear[0])}, is ambiguous: its mark may separate"
            f" thousands ({whole}) or decimals ({fraction}). Write the column without thousands"
            f" separators, or this value as {whole}.00 or {fraction}0.",
            "ambiguous",
        )

    def _read_dates(self) -> None:
        sample = self.values[:_SAMPLE]
        if sum(map(bool, map(read_date, sample))) <= len(sample) / 2 or self._is_identifier():
            return
        self.moments = {text: moment for text in self.values if (moment := read_date(text))}
        self.orders = {
            moment.month_first is None
            for moment in self.moments.values()
            if None in (moment.day_first, moment.month_first)
        }

    def _as_dates(self, orders: set[bool]) -> Column:
        unclear = (
            text
            for text, moment in self.moments.items()
            if moment.day_first and moment.month_first and moment.day_first != moment.month_first
        )
        if example := next(unclear, None):
            if len(orders) != 1:
                doubt = (
                    f"{self.grid.where(self.cells, example)}, is an ambiguous date: the day or"
                    " the month may come first. Write the dates as YYYY-MM-DD."
                )
                self.column = replace(self.column, doubt=doubt)
                return self._as_text()
            self._note(f"was read with the {'day' if True in orders else 'month'} first")
        if not re.search(r"\d{4}", next(iter(self.moments))):
            self._note("has two-digit years, which were read as 1950 to 2049")
        several_zones = len({moment.offset for moment in self.moments.values()}) > 1
        if several_zones:
            self._note("has several time zones, so its times were converted to UTC")
        elif next(iter(self.moments.values())).offset:
            self._note("has one time zone, and its times were kept as written")
        times = {}
        for text, (day_first, month_first, offset) in self.moments.items():
            moment = (day_first or month_first) if True in orders else (month_first or day_first)
            assert moment
            times[text] = moment - ((several_zones and offset) or timedelta())
        timed = any(map(_has_time, times.values()))
        plain = {text: str(moment if timed else moment.date()) for text, moment in times.items()}
        if other := next((text for text in self.values if text not in plain), None):
            self._note(f"is text, because {self.grid.where(self.cells, other)}, is not a date")
            self.cells.replace(plain)  # they still sort as dates
            return replace(self.column, dated=True)
        return self._as("timestamp" if timed else "date", plain)

    def _as_text(self) -> Column:
        if not self.values:
            self._note("has no values")
        elif not self.column.doubt:
            self.column = read_text_column(self.grid, self.cells, self.column, self.values)
        if self.column.doubt:
            self.grid.notes.append(self.column.doubt)
        return self.column

    def _as(self, kind: ColumnType, plain: dict[str, str]) -> Column:
        if signs := [text for text in self.missing if text]:
            self._note(f"has {quoted(signs[0])}, which was read as no value")
        self.cells.replace(plain | dict.fromkeys(signs, ""))
        if self.column.unit and not is_currency(self.column.unit):
            self._note(f"is in {self.column.unit}")
        return replace(self.column, type=kind)

    def _note(self, text: str) -> None:
        self.grid.notes.append(f"The column {self.column.name} {text}.")


def _is_simple(text: str) -> bool:
    """Whether a query finds the right number in this text as it stands."""
    return bool(re.fullmatch(r"[$€£¥+]?\d{1,3}(?:,\d{3})*(?:\.\d+)?%?", text))


def _has_time(moment: datetime) -> bool:
    return moment.time() != time.min


def _is_bare_nonzero(number: NumberCell) -> bool:
    return not number.unit and float(number.plain(comma=False)) != 0


def _is_code(text: str, number: NumberCell | None) -> bool:
    """A phone number, a long id or one with a leading zero is not an amount."""
    if number is None:
        return text.isdigit()
    plain = number.plain(comma=False)
    return len(plain) > 8 and plain.isdigit() and (len(plain) > 15 or text[0] == "+")
