"""The body of a table, column by column, between its layout and its types."""

from array import array
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TypeVar

from react_ui.files.tables.numbers import Number, read_number
from react_ui.files.text import quoted, tidy

T = TypeVar("T")


@dataclass
class Cells:
    heading: str
    values: list[str] = field(default_factory=list)
    # Work is done once for each distinct value, and equal values share their memory.
    distinct: dict[str, str] = field(default_factory=dict)
    _numbers: dict[str, Number | None] = field(default_factory=dict)

    def extend(self, values: Collection[str]) -> None:
        self.values.extend(map(self.distinct.setdefault, values, values))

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
        for text in dropped.difference(self.values):
            del self.distinct[text]

    def number(self, text: str) -> Number | None:
        if text not in self._numbers:
            self._numbers[text] = read_number(text)
        return self._numbers[text]


@dataclass
class Grid:
    columns: list[Cells]
    place: str
    separator: str
    numbers: "array[int]" = field(default_factory=lambda: array("L"))  # of the rows, in the file
    notes: list[str] = field(default_factory=list)

    def row(self, index: int) -> list[str]:
        return [cells.values[index] for cells in self.columns]

    def where(self, cells: Cells, value: str) -> str:
        number = self.numbers[cells.values.index(value)]
        return f"{quoted(value)} in {self.place} {number}, column {quoted(cells.heading)}"

    def drop(self, indexes: list[int], what: str) -> None:
        """Leaves out the rows at these ascending indexes, and says so."""
        if not indexes:
            return
        text = quoted(" ".join(self.row(indexes[0])))
        more = f" and {len(indexes) - 1} more" if indexes[1:] else ""
        self.notes.append(
            f"Left out {what}: {self.place} {self.numbers[indexes[0]]} ({text}){more}."
        )
        self.numbers = array("L", _without(list(self.numbers), indexes))
        for cells in self.columns:
            cells.drop(indexes)


def _without(values: list[T], indexes: list[int]) -> list[T]:
    kept: list[T] = []
    for before, after in pairwise([-1, *indexes, len(values)]):
        kept += values[before + 1 : after]
    return kept
