"""What is kept of a file once it has been read."""

from array import array
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

ColumnType = Literal["text", "integer", "number", "date", "timestamp", "boolean"]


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
    clock: bool = False  # text such as "5:36"
    doubt: str = ""  # why its values cannot be compared or ordered


@dataclass(frozen=True)
class Table:
    name: str
    aliases: tuple[str, ...]  # the file's or sheet's name as written
    columns: tuple[Column, ...]
    row_count: int
    first_rows: tuple[tuple[str, ...], ...]
    notes: tuple[str, ...]
    csv: Path

    @property
    def database(self) -> Path:
        return self.csv.with_suffix(".duckdb")


@dataclass(frozen=True)
class Passage:
    text: str
    heading: str = ""
    page: int | None = None


@dataclass(frozen=True)
class Document:
    passages: list[Passage]
    postings: dict[str, "array[int]"]  # a term's passages, once for each time that it occurs
    lengths: "array[int]"  # of each passage, in terms
    pages: int | None
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Preview:
    """How a file was read. A table has columns and rows; a document has text."""

    columns: tuple[str, ...] = ()
    types: tuple[str, ...] = ()
    rows: tuple[tuple[str, ...], ...] = ()
    notes: tuple[str, ...] = ()
    text: str = ""
