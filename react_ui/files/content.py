"""What is kept of a file once it has been read."""

from array import array
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from react_ui.files.text import quoted

ColumnType = Literal["text", "integer", "number", "date", "timestamp", "boolean"]
# "long" times all have hours, as in 9:05:00. Among "mixed" ones, 5:36 is minutes and seconds.
ClockForm = Literal["short", "long", "mixed"]


@dataclass(frozen=True)
class Column:
    name: str  # needs no quoting in SQL
    heading: str  # as the file has it
    type: ColumnType
    unit: str = ""
    # Set on a text column that mostly holds numbers, such as "3rd" or "12 (est.)".
    numeric: bool = False
    left_out: str = ""  # says which values of such a column hold no number
    dated: bool = False  # a text column whose dates were put in ISO form
    named_dates: bool = False  # text such as "March 12", which has no year to sort by
    clock: ClockForm | None = None  # text such as "5:36"
    case_clashes: frozenset[str] = frozenset()  # values such as TT, Tt and tt
    doubt: str = ""  # why its values cannot be compared or ordered
    cautions: tuple[str, ...] = ()  # said with each result that uses it

    @property
    def label(self) -> str:
        return f"{self.type}, {self.unit}" if self.unit else self.type

    @property
    def case_note(self) -> str:
        one, other, *_ = map(quoted, sorted(self.case_clashes, key=lambda t: (t.lower(), t)))
        return f"In the column {self.name}, {one} and {other} count as different values."


@dataclass(frozen=True)
class Verdict:
    """On a row that is, or may be, something other than data."""

    reason: str  # what it was taken for, such as "a total"
    left_out: bool = True
    doubtful: bool = False
    overruled: bool = False  # the user decided


@dataclass(frozen=True)
class ShownRow:
    id: str  # what `overrule` takes
    number: int  # where a person finds it in the file
    cells: tuple[str, ...]
    verdict: Verdict | None = None
    after_skipped: bool = False  # the rows just before it are not shown


@dataclass(frozen=True)
class Table:
    name: str
    columns: tuple[Column, ...]
    row_count: int
    csv: Path
    aliases: tuple[str, ...] = ()  # the file's or sheet's name as written
    place: str = ""  # such as: sheet "May", rows 3 to 20
    hidden: bool = False
    rows: tuple[ShownRow, ...] = ()  # the first and last ones, and those with a verdict
    notes: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()  # the notes that are said again with a result they could change

    @property
    def database(self) -> Path:
        return self.csv.with_suffix(".duckdb")

    @property
    def data_rows(self) -> tuple[tuple[str, ...], ...]:
        return tuple(row.cells for row in self.rows if not (row.verdict and row.verdict.left_out))


class Passage(NamedTuple):
    text: str
    heading: str = ""
    page: int | None = None
    columns: str = ""  # if it starts among the rows of a table, that table's header


@dataclass(frozen=True)
class Document:
    passages: list[Passage]
    postings: dict[str, "array[int]"]  # a term's passages, once for each time that it occurs
    lengths: "array[int]"  # of each passage, in terms
    pages: int | None
    notes: tuple[str, ...]
    page_word: Literal["page", "slide"] = "page"


@dataclass(frozen=True)
class Preview:
    """How a file was read. `columns`, `types` and `rows` are those of the first table."""

    columns: tuple[str, ...] = ()
    types: tuple[str, ...] = ()
    rows: tuple[tuple[str, ...], ...] = ()
    notes: tuple[str, ...] = ()  # of the whole file, those of each table included
    text: str = ""
    tables: tuple[Table, ...] = ()
