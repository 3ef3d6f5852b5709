"""DuckDB with the attached tables in view and nothing else in reach."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from react_ui.files.content import Table
from react_ui.files.limits import QUERY_MEMORY_BYTES
from react_ui.files.tables.numbers import LEADING_NUMBER

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_MACROS = (
    "CREATE MACRO number(value) AS TRY_CAST("
    f"replace(regexp_extract(value::VARCHAR, '{LEADING_NUMBER}', 1), ',', '') AS DOUBLE);"
    " CREATE MACRO clock(value) AS"
    " list_reduce(TRY_CAST(string_split(value, ':') AS DOUBLE[]), lambda a, b: 60 * a + b)"
)


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def connect(path: Path | str = ":memory:") -> "DuckDBPyConnection":
    import duckdb

    offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    database = duckdb.connect(path, config={**offline, "threads": 4})
    database.execute("SET enable_progress_bar = false")
    return database


def open_tables(tables: Sequence[Table], with_rowid: bool) -> "DuckDBPyConnection":
    """Text compares without regard to case. `rowid` counts the file's rows from 1."""
    database = connect()
    database.execute(_MACROS)
    for index, table in enumerate(tables):
        columns = [
            f'"{column.name}"{" COLLATE NOCASE" * (column.type == "text")} AS "{column.name}"'
            for column in table.columns
        ]
        if with_rowid and all(column.name != "rowid" for column in table.columns):
            columns.append("rowid + 1 AS rowid")
        database.execute(
            f'ATTACH {literal(str(table.database))} AS "file {index}" (READ_ONLY);'
            f' CREATE VIEW "{table.name}" AS SELECT {", ".join(columns)} FROM "file {index}".data'
        )
    database.execute(
        f"SET memory_limit = '{QUERY_MEMORY_BYTES * 3 // 4}B'; SET temp_directory = '';"
        " SET python_enable_replacements = false; SET enable_external_access = false;"
        " SET lock_configuration = true"
    )
    return database
