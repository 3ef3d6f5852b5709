"""Stores each table of a file twice: as a clean CSV, and from that as a DuckDB database."""

import errno
import gc
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path

from react_ui.errors import InputError
from react_ui.files.content import Table, Verdict
from react_ui.files.database import connect, literal
from react_ui.files.limits import MAX_TABLES, WORKBOOK_SUFFIXES
from react_ui.files.names import plain_name, unused_name
from react_ui.files.tables.blocks import is_details, split
from react_ui.files.tables.columns import type_columns
from react_ui.files.tables.delimited import read_delimited
from react_ui.files.tables.grid import Cells, Grid, Sheet, read_grid
from react_ui.files.tables.json_records import read_json
from react_ui.files.tables.layout import lay_out
from react_ui.files.tables.report import place_of, shown_rows, verdict_notes
from react_ui.files.tables.totals import judge_totals
from react_ui.files.tables.workbooks import read_workbook
from react_ui.files.text import encoding_notes, encoding_of, quoted, tidy

_SQL_TYPES = {
    "text": "VARCHAR",
    "integer": "BIGINT",
    "number": "DOUBLE",
    "date": "DATE",
    "timestamp": "TIMESTAMP",
    "boolean": "BOOLEAN",
}


def load_tables(
    path: Path, name: str, folder: Path, decisions: Mapping[str, bool]
) -> tuple[Table, ...]:
    """The first real table takes the file's name. `decisions` are by the id of a row."""
    suffix = Path(name).suffix.lower()
    notes: list[str] = []
    if suffix in WORKBOOK_SUFFIXES:
        sheets = read_workbook(path)
    else:
        encoding = encoding_of(path)
        notes += encoding_notes(path, encoding)
        as_json = suffix in (".json", ".jsonl")
        sheets = read_json(path.read_text(encoding)) if as_json else read_delimited(path, encoding)
    gc.disable()  # millions of rows and no cycles: collecting would double the time
    try:
        main, *others = _store_sheets(sheets, folder, decisions, notes)
    finally:
        gc.enable()
    stem = Path(name).stem
    aliases = (stem, name, main.name, f"{stem} {main.name}")
    tables = [
        replace(main, name=_sql_name(stem, "t"), aliases=aliases, notes=(*main.notes, *notes))
    ]
    for table in others:
        own = _sql_name(stem if table.name == main.name else f"{stem} {table.name}", "t")
        own = unused_name(own, [each.name for each in tables])
        tables.append(replace(table, name=own, aliases=(table.name,)))
    return tuple(tables)


def _store_sheets(
    sheets: Iterator[Sheet], folder: Path, decisions: Mapping[str, bool], notes: list[str]
) -> list[Table]:
    """Hidden sheets come last, and before them what looks like a cover or a list of settings."""
    ranked: list[tuple[bool, Table]] = []
    blocks = 0
    for sheet in sheets:
        try:
            whole = read_grid(sheet)
            for grid in [] if not whole else [whole] if sheet.header else split(whole):
                blocks += 1
                minor = len(grid.columns) < 2 or is_details(grid, 0, len(grid))
                opening, place = quoted(" ".join(grid.row(0))), place_of(grid)
                _find_data(grid, blocks, decisions)
                if not grid:
                    notes.append(f"Left out {opening} ({place}), which is not a table.")
                elif len(ranked) == MAX_TABLES:
                    raise InputError(
                        f"it has more than the limit of {MAX_TABLES} tables.", "too_large"
                    )
                else:
                    table = _store(grid, blocks, folder / f"{blocks}.csv")
                    ranked.append((minor, replace(table, place=place, hidden=sheet.hidden)))
        except InputError as error:
            if not sheet.name:
                raise
            raise InputError(f"in {quoted(sheet.name)}, {error}", error.code) from None
    if not ranked:
        raise InputError("it has no rows of data.", "empty")
    if all(table.hidden for _, table in ranked):
        raise InputError(
            "its only tables are on hidden sheets. Unhide the one that you mean.", "empty"
        )
    return [table for _, table in sorted(ranked, key=lambda each: (each[1].hidden, each[0]))]


def _find_data(grid: Grid, block: int, decisions: Mapping[str, bool]) -> None:
    own = {key: value for key, value in decisions.items() if key.startswith(f"{block}-")}
    grid.decisions = {int(key.partition("-")[2]): value for key, value in own.items()}
    if grid.sheet.header:
        for cells, heading in zip(grid.columns, grid.sheet.header, strict=True):
            cells.heading = tidy(heading)
        judge_totals(grid)
    else:
        lay_out(grid)
    undecided = map(grid.index, grid.decisions.keys() - grid.verdicts.keys())
    grid.judge({index: Verdict("not data") for index in undecided if index is not None})


def _store(grid: Grid, block: int, path: Path) -> Table:
    import duckdb

    names: dict[str, None] = {}
    for position, cells in enumerate(grid.columns, 1):
        own = _sql_name(cells.heading, "col")
        names[unused_name(f"col_{position}" if own == "col" else own, names)] = None
    columns = type_columns(grid, list(names))
    doubts, settled = verdict_notes(grid)
    table = Table(
        grid.sheet.name,
        tuple(columns),
        len(grid),
        path,
        rows=shown_rows(grid, block),
        notes=(*doubts, *settled, *grid.notes),
        doubts=doubts,
    )
    longest = sum(max(map(len, cells.distinct)) for cells in grid.columns)
    with path.open("w", encoding="utf-8", newline="") as file:
        alone = len(grid.columns) == 1
        rows = zip(*(_for_csv(cells, alone) for cells in grid.columns), strict=True)
        file.write("\n".join([",".join(names), *map(",".join, rows), ""]))
    types = ", ".join(f"{literal(column.name)}: '{_SQL_TYPES[column.type]}'" for column in columns)
    try:
        with connect(table.database) as database:
            database.execute(
                f"CREATE TABLE data AS FROM read_csv({literal(str(path))}, columns={{{types}}},"
                " auto_detect=false, header=true, delim=',', quote='\"', escape='\"',"
                f" new_line='\\n', max_line_size={max(2**21, 8 * longest)}); CHECKPOINT"
            )
    except (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
        raise OSError(errno.ENOSPC, "DuckDB could not write") from error
    return table


def _for_csv(cells: Cells, alone: bool) -> list[str]:
    """Quotes each distinct value once, which is three times as fast as the csv module."""
    special = re.compile('[,"]|^$' if alone else '[,"]').search
    if not alone and not special("".join(cells.distinct)):
        return cells.values
    changes = {
        text: '"' + text.replace('"', '""') + '"' for text in filter(special, cells.distinct)
    }
    return list(map(changes.get, cells.values, cells.values))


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
