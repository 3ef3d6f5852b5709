"""A sheet or a part of one, column by column, between reading it and giving it types."""

from array import array
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import compress, islice, pairwise
from operator import itemgetter, sub
from typing import TypeVar

from react_ui.errors import InputError
from react_ui.files.content import Verdict
from react_ui.files.limits import MAX_COLUMNS
from react_ui.files.numbers import NumberCell, read_number
from react_ui.files.text import quoted, tidy

T = TypeVar("T")
Row = tuple[int, list[str]]  # where a person would find it, and its cells
Spot = tuple[int, int]  # a row's number and a cell's position in it

SECTION = -1  # the position of the column that is made of the headings between rows
_BATCH_ROWS = 500  # few enough to stay in the processor's cache


@dataclass
class Sheet:
    """Each format of table as the same thing: numbered rows of text."""

    rows: Iterator[Row]
    name: str = ""
    place: str = "line"  # what the number of a row counts
    separator: str = ""
    header: list[str] | None = None  # where the format itself names the columns
    hidden: bool = False
    # Formulas that sum up other rows of their own column, with one of those rows if it is known.
    summaries: dict[Spot, int | None] = field(default_factory=dict)
    unsaved: set[Spot] = field(default_factory=set)  # formulas that have no value
    repeated: set[Spot] = field(default_factory=set)  # cells that a merged cell above covers
    spanning: set[int] = field(default_factory=set)  # rows that have a cell merged sideways
    widths: dict[int, int] = field(default_factory=dict)  # of rows unlike the one before them
    extra_lines: dict[int, int] = field(default_factory=dict)  # of rows that hold line breaks


@dataclass(eq=False)
class Cells:
    position: int
    heading: str = ""
    values: list[str] = field(default_factory=list)
    # Work is done once for each distinct value, and equal values share their memory.
    distinct: dict[str, str] = field(default_factory=dict)
    _numbers: dict[str, NumberCell | None] = field(default_factory=dict)

    def extend(self, values: Collection[str]) -> "Cells":
        self.values.extend(map(self.distinct.setdefault, values, values))
        return self

    def replace(self, changes: dict[str, str]) -> None:
        if changes:
            self.values = list(map(changes.get, self.values, self.values))
            kept = list(map(changes.get, self.distinct, self.distinct))
            self.distinct = dict(zip(kept, kept, strict=True))

    def tidy(self) -> None:
        joined = "|".join(self.distinct)
        if tidy(joined) != joined or "| " in joined or " |" in joined:
            self.replace({old: new for old in self.distinct if (new := tidy(old)) != old})

    def drop(self, indexes: list[int]) -> None:
        dropped = {self.values[index] for index in indexes}
        self.values = _without(self.values, indexes)
        for text in dropped - dropped.intersection(self.values):
            del self.distinct[text]

    def number(self, text: str) -> NumberCell | None:
        if text not in self._numbers:
            self._numbers[text] = read_number(text)
        return self._numbers[text]


@dataclass
class Grid:
    """It has no blank rows. A gap in `numbers` shows where they were."""

    sheet: Sheet
    columns: list[Cells]
    numbers: "array[int]"
    top: int = 0  # the header is not above the row with this number
    decisions: Mapping[int, bool] = field(default_factory=dict)  # the user's: left out or not
    verdicts: dict[int, tuple[Verdict, dict[int, str]]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)  # notes on guesses that could change a result

    def __len__(self) -> int:
        return len(self.numbers)

    def row(self, index: int) -> list[str]:
        return [cells.values[index] for cells in self.columns]

    def rows(self, start: int, stop: int) -> list[list[str]]:
        return [self.row(index) for index in range(max(start, 0), min(stop, len(self)))]

    def index(self, number: int) -> int | None:
        index = bisect_left(self.numbers, number)
        return index if index < len(self) and self.numbers[index] == number else None

    def gaps(self) -> list[int]:
        """The rows that follow a blank one, other than by the spacing of a double-spaced file."""
        if not self.numbers or self.numbers[-1] - self.numbers[0] < len(self):
            return []
        steps = list(map(sub, self.numbers[1:], self.numbers))
        if extra := self.sheet.extra_lines:
            steps = [step - extra.get(n, 0) for step, n in zip(steps, self.numbers, strict=False)]
        usual = min(steps) if steps[2:] else 1
        return [index for index, step in enumerate(steps, 1) if step > usual]

    def part(self, columns: list[Cells], kept: list[bool] | slice) -> "Grid":
        def chosen(values: "list[T] | array[T]") -> list[T]:  # type: ignore[type-var]
            return list(values[kept] if isinstance(kept, slice) else compress(values, kept))

        parts = [Cells(cells.position).extend(chosen(cells.values)) for cells in columns]
        return Grid(self.sheet, parts, array("L", chosen(self.numbers)), self.top)

    def where(self, cells: Cells, value: str) -> str:
        number = self.numbers[cells.values.index(value)]
        return f"{quoted(value)} in {self.sheet.place} {number}, column {quoted(cells.heading)}"

    def judge(self, verdicts: Mapping[int, Verdict], header: Iterable[int] = ()) -> None:
        """Records a verdict on each of these indexes, and drops the rows that are left out."""
        dropped = set(header)
        for index, verdict in verdicts.items():
            number = self.numbers[index]
            if number in self.decisions:
                verdict = replace(
                    verdict, left_out=self.decisions[number], doubtful=False, overruled=True
                )
            texts = {cells.position: cells.values[index] for cells in self.columns}
            self.verdicts[number] = verdict, texts
            if verdict.left_out:
                dropped.add(index)
        self.drop(sorted(dropped))

    def drop(self, indexes: list[int]) -> None:
        if indexes:
            self.numbers = array("L", _without(list(self.numbers), indexes))
            for cells in self.columns:
                cells.drop(indexes)


def read_grid(sheet: Sheet) -> Grid:
    grid = Grid(sheet, [], array("L"))
    last = 0
    while read := list(islice(sheet.rows, _BATCH_ROWS)):
        if not (batch := list(compress(read, map(any, map(itemgetter(1), read))))):
            continue
        numbers, records = zip(*batch, strict=True)
        widths = set(map(len, records))
        if max(widths) > MAX_COLUMNS:
            raise InputError(f"it has more than the limit of {MAX_COLUMNS} columns.", "too_large")
        for position in range(len(grid.columns), max(widths)):
            grid.columns.append(Cells(position).extend([""] * len(grid)))
        if widths != {last} or last != len(grid.columns):
            for number, cells in batch:
                if len(cells) != last:
                    sheet.widths[number] = last = len(cells)
                cells += [""] * (len(grid.columns) - last)
        grid.numbers.extend(numbers)
        for column, values in zip(grid.columns, zip(*records, strict=True), strict=True):
            column.extend(values)
    for column in grid.columns:
        column.tidy()
    if all("" in column.distinct for column in grid.columns):  # tidying may have emptied a row
        grid.drop([index for index, used in enumerate(used_rows(grid.columns)) if not used])
    return grid


def used_rows(columns: list[Cells]) -> list[bool]:
    return list(map(any, zip(*(cells.values for cells in columns), strict=True)))


def _without(values: list[T], indexes: list[int]) -> list[T]:
    kept: list[T] = []
    for before, after in pairwise([-1, *indexes, len(values)]):
        kept += values[before + 1 : after]
    return kept
