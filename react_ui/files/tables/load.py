"""Stores each table of a file twice: as a clean CSV, and from that as a DuckDB database."""

import csv
import gc
from dataclasses import replace
from functools import cache
from pathlib import Path

from react_ui.errors import InputError
from react_ui.files.content import Table
from react_ui.files.limits import MAX_TABLES
from react_ui.files.names import plain_name, unused_name
from react_ui.files.sql.database import connect, literal
from react_ui.files.tables.columns import type_columns
from react_ui.files.tables.grid import Grid
from react_ui.files.tables.layout import find_table
from react_ui.files.tables.sheets import read_sheets
from react_ui.files.tables.totals import drop_totals
from react_ui.files.text import quoted, shorten

_FIRST_ROWS = 8
_SQL_TYPES = {
    "text": "VARCHAR",
    "integer": "BIGINT",
    "number": "DOUBLE",
    "date": "DATE",
    "timestamp": "TIMESTAMP",
    "boolean": "BOOLEAN",
}


def load_tables(path: Path, name: str, folder: Path) -> tuple[Table, ...]:
    """The largest table comes first and takes the file's name; the others add their sheet's."""
    gc.disable()  # millions of rows and no cycles: collecting would double the time
    try:
        sheets, skipped = _store_sheets(path, Path(name).suffix.lower(), folder)
    except UnicodeError:
        raise InputError("it is not text in a known encoding. Save it as UTF-8.") from None
    finally:
        gc.enable()
    if not sheets:
        raise InputError("it has no rows of data.")
    sheets.sort(key=lambda table: -table.row_count * len(table.columns))
    stem = Path(name).stem
    main, *others = sheets
    tables = [
        replace(
            main,
            name=_sql_name(stem, "t"),
            aliases=(stem, name, main.name, f"{stem} {main.name}"),
            notes=main.notes + tuple(skipped),
        )
    ]
    for table in others:
        own = unused_name(_sql_name(f"{stem} {table.name}", "t"), [each.name for each in tables])
        tables.append(replace(table, name=own, aliases=(table.name,)))
    return tuple(tables)


def _store_sheets(path: Path, suffix: str, folder: Path) -> tuple[list[Table], list[str]]:
    tables: list[Table] = []
    skipped: list[str] = []
    for sheet in read_sheets(path, suffix):
        if len(tables) == MAX_TABLES:
            raise InputError(f"it has more than the limit of {MAX_TABLES} tables.")
        try:
            grid = find_table(sheet)
            if grid and grid.numbers and grid.columns:
                drop_totals(grid)
                tables.append(_store(grid, sheet.name, folder / f"{len(tables)}.csv"))
            elif grid:
                line = quoted(" ".join(cells.heading for cells in grid.columns))
                skipped.append(f"Left out the sheet {quoted(sheet.name)}, which has only {line}.")
        except InputError as error:
            if not sheet.name:
                raise
            raise InputError(f"in {quoted(sheet.name)}, {error}") from None
    return tables, skipped


def _store(grid: Grid, name: str, path: Path) -> Table:
    names: dict[str, None] = {}
    for position, cells in enumerate(grid.columns, 1):
        own = _sql_name(cells.heading, "col")
        names[unused_name(f"col_{position}" if own == "col" else own, names)] = None
    columns = type_columns(grid, list(names))
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(names)
        writer.writerows(zip(*(cells.values for cells in grid.columns), strict=True))
    count = len(grid.numbers)
    first = [tuple(shorten(c, 200) for c in grid.row(i)) for i in range(min(count, _FIRST_ROWS))]
    table = Table(name, (), tuple(columns), count, tuple(first), tuple(grid.notes), path)
    longest = sum(max(map(len, cells.distinct)) for cells in grid.columns)
    types = ", ".join(f"{literal(column.name)}: '{_SQL_TYPES[column.type]}'" for column in columns)
    with connect(table.database) as database:
        database.execute(
            f"CREATE TABLE data AS FROM read_csv({literal(str(path))}, columns={{{types}}},"
            " auto_detect=false, header=true, delim=',', quote='\"', escape='\"', new_line='\\n',"
            f" max_line_size={max(2**21, 8 * longest)})"
        )
    return table


def _sql_name(text: str, fallback: str) -> str:
    name = plain_name(text, fallback)
    return f"{name}_" if name in _reserved_words() else name


@cache
def _reserved_words() -> set[str]:
    with connect() as database:
        words = database.execute(
            "SELECT keyword_name FROM duckdb_keywords()"
            " WHERE keyword_category IN ('reserved', 'type_function')"
        )
        return {word for (word,) in words.fetchall()}
