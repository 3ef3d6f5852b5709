"""Tells values from words, which is what shows where a header, a remark or a total is."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Literal

from react_ui.files.dates import read_clock, read_date
from react_ui.files.numbers import is_missing, read_number

Kind = Literal["number", "date", "word", "missing"]
Rows = Sequence[list[str]]

SAMPLE_ROWS = 20
HEAD_ROWS = 80  # enough to reach well past any title
YEAR = re.compile(r"(?:19|20)\d\d")


@lru_cache(maxsize=10_000)
def kind_of(text: str) -> Kind:
    if is_missing(text):
        return "missing"
    if read_number(text) or read_clock(text):
        return "number"
    return "date" if read_date(text) else "word"


def is_value(text: str) -> bool:
    return kind_of(text) in ("number", "date")


def filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def value_columns(rows: Rows) -> dict[int, Kind]:
    """The columns that mostly hold numbers or dates. A row with one cell may be a remark."""
    found: dict[int, Kind] = {}
    rows = [row for row in rows if filled(row) > 1] or rows
    for index, texts in enumerate(zip(*rows, strict=True)):
        kinds = list(map(kind_of, texts))
        for kind in ("number", "date"):
            if kinds.count(kind) > 0.5 * (len(kinds) - kinds.count("missing")):
                found[index] = kind
    return found


def names_values(cells: list[str], rows: Rows) -> bool:
    """Whether this row has words of its own where those rows have numbers or dates."""
    columns = value_columns(rows)
    names = [
        index
        for index in columns
        if kind_of(cells[index]) == "word" and all(row[index] != cells[index] for row in rows)
    ]
    return len(names) > len(columns) / 2 and not any(map(is_value, cells))


def periods(cells: list[str], rows: Rows) -> int:
    """How many of these cells are years, dates or 1, 2, 3 over columns of other values."""

    def is_period(text: str) -> bool:
        return bool(YEAR.fullmatch(text)) or kind_of(text) == "date"

    columns = list(value_columns(rows))
    counting = len(columns) > 2 and all(
        left.isdecimal() and right == str(int(left) + 1)
        for left, right in pairwise(cells[index] for index in columns)
    )
    return sum(
        counting or (is_period(cells[index]) and not all(is_period(row[index]) for row in rows[:3]))
        for index in columns
    )
